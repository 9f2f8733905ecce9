//! How the panel's rows are shared out. The least needed go first as the terminal shortens.

/// Lines of pi's own footer, under the panel.
const HOST_ROWS: usize = 2;
/// What pi shows besides while it works: a line of the transcript, its spinner, and a status line.
const HOST_EXTRA_ROWS: usize = 5;
const MAX_INPUT_ROWS: usize = 5;
/// A body line, the line to type in, and the footer.
const MIN_HEIGHT: usize = 3;
/// From this height on, a blank line under the body can be spared.
const ROOMY_HEIGHT: usize = 16;

pub struct Rows {
    pub header: bool,
    pub body: usize,
    pub gap: bool,
    pub status: usize,
    pub input: usize,
    /// Completions, under the input.
    pub list: usize,
}

/// The lines that each part would like.
pub struct WantedRows {
    pub status: usize,
    pub input: usize,
    pub list: usize,
}

impl Rows {
    pub fn new(terminal: usize, is_expanded: bool, wanted: WantedRows) -> Self {
        let available = terminal.saturating_sub(HOST_ROWS);
        // Unless it is expanded, the panel leaves two fifths of the screen to the main conversation.
        let usual = (terminal * 3 / 5).max(5).min(available);
        let height = if is_expanded { usual.max(available.saturating_sub(HOST_EXTRA_ROWS)) } else { usual };
        let height = height.max(MIN_HEIGHT);
        let mut spare = height - MIN_HEIGHT;
        let mut take = |rows: usize| {
            let taken = rows.min(spare);
            spare -= taken;
            taken
        };
        let status = take(wanted.status);
        let header = take(1) == 1;
        let input = 1 + take(wanted.input.min(MAX_INPUT_ROWS).min(height / 3).saturating_sub(1));
        let list = take(wanted.list);
        let gap = height >= ROOMY_HEIGHT && take(1) == 1;
        Self { header, gap, status, input, list, body: 1 + spare }
    }
}
