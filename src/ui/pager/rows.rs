//! How the panel's rows are shared out. The least needed go first as the terminal shortens.

const MAX_INPUT_ROWS: usize = 5;
/// A body line, the line to type in, and the footer.
const MIN_HEIGHT: usize = 3;
/// What a dialog leaves to the panel: those, the title, and a few more lines of the answer.
const HEIGHT_UNDER_DIALOG: usize = 7;
/// From this height on, a line under the body can be spared.
const ROOMY_HEIGHT: usize = 7;
/// A list takes no more than this, and no more than half of what the body could have.
const MAX_LIST_ROWS: usize = 7;
const MIN_LIST_ROWS: usize = 2;

pub struct Rows {
    pub header: bool,
    pub body: usize,
    /// The line under the body, which says how much more there is.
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

/// The rows that pi leaves to the panel and a dialog. It always keeps one for its transcript.
pub fn available(terminal: usize, host: usize) -> usize {
    terminal.saturating_sub(host + 1)
}

pub fn for_dialog(available: usize) -> usize {
    available.saturating_sub(HEIGHT_UNDER_DIALOG).max(available / 3)
}

impl Rows {
    pub fn new(terminal: usize, available: usize, is_expanded: bool, wanted: WantedRows) -> Self {
        // Unless it is expanded, the panel leaves two fifths of the screen to the main conversation.
        let height = if is_expanded { available } else { (terminal * 3 / 5).max(5).min(available) };
        let height = height.max(MIN_HEIGHT);
        let mut spare = height - MIN_HEIGHT;
        let list_room = (spare / 2).clamp(MIN_LIST_ROWS, MAX_LIST_ROWS);
        let mut take = |rows: usize| {
            let taken = rows.min(spare);
            spare -= taken;
            taken
        };
        let status = take(wanted.status);
        let header = take(1) == 1;
        let input = 1 + take(wanted.input.min(MAX_INPUT_ROWS).min(height / 3).saturating_sub(1));
        let list = take(wanted.list.min(list_room));
        let gap = height >= ROOMY_HEIGHT && take(1) == 1;
        Self { header, gap, status, input, list, body: 1 + spare }
    }
}
