//! Styles to escape sequences, and the host's escape sequences to styles.

use std::collections::HashMap;

use crossterm::Command;
use crossterm::style::{Attribute, Color, SetAttributes, SetForegroundColor};

use crate::ui::markdown::{Address, Line, Style, Tone};

const RESET: &str = "\x1b[0m";
const LINK_START: &str = "\x1b]8;;";
const LINK_END: &str = "\x1b\\";
/// An RGB colour and the reset after it.
const TYPICAL_ESCAPE_BYTES: usize = 24;

/// What a tone looks like in the theme.
struct Look {
    style: Style,
    /// Sets that style. It is written once, since most text is in a tone and nothing more.
    sequence: String,
}

#[derive(Default)]
pub struct Palette {
    looks: foldhash::HashMap<Tone, Look>,
    has_hyperlinks: bool,
}

impl Palette {
    /// `hyperlinks` says whether the terminal shows OSC 8 links.
    pub fn new(colors: &HashMap<Tone, String>, hyperlinks: bool) -> Self {
        let mut palette = Self { has_hyperlinks: hyperlinks, ..Self::default() };
        for (&tone, colored) in colors {
            let style = read(colored, &mut Line::default(), Style::default());
            let mut sequence = String::new();
            write_style(&mut sequence, style);
            palette.looks.insert(tone, Look { style, sequence });
        }
        palette
    }

    /// Every style and link is closed by the end of the line. Each row of a wrapped link has the whole address.
    pub fn paint(&self, line: &Line) -> String {
        let mut out = String::with_capacity(line.text.len() + line.run_count() * TYPICAL_ESCAPE_BYTES);
        let mut open_link = None;
        for span in line.spans(0..line.text.len()) {
            if self.has_hyperlinks && span.link != open_link {
                open_link = span.link;
                write_link(&mut out, open_link);
            }
            let start = out.len();
            self.write_themed(&mut out, span.style);
            let is_styled = out.len() > start;
            out.push_str(span.text);
            if is_styled {
                out.push_str(RESET);
            }
        }
        if open_link.is_some() {
            write_link(&mut out, None);
        }
        out
    }

    fn write_themed(&self, out: &mut String, mut style: Style) {
        match self.looks.get(&style.tone) {
            Some(look) if style.color.is_none() => out.push_str(&look.sequence),
            Some(look) => style.attributes.extend(look.style.attributes),
            None => {}
        }
        write_style(out, style);
    }
}

/// The style's own colour and attributes, without those of its tone.
fn write_style(out: &mut String, style: Style) {
    // Writing to a string cannot fail.
    if let Some(color) = style.color {
        let _ = SetForegroundColor(color).write_ansi(out);
    }
    if !style.attributes.is_empty() {
        let _ = SetAttributes(style.attributes).write_ansi(out);
    }
}

/// Ends the open link, and starts one to `address` if there is one.
fn write_link(out: &mut String, address: Option<&Address>) {
    out.extend([LINK_START, address.map_or("", Address::as_str), LINK_END]);
}

/// Appends coloured text to `line`, and gives the style that it ends in.
pub fn read(colored: &str, line: &mut Line, mut style: Style) -> Style {
    let mut pieces = colored.split("\x1b[");
    line.push(pieces.next().unwrap_or_default(), style);
    for (codes, text) in pieces.filter_map(|piece| piece.split_once('m')) {
        style = restyled(style, codes);
        line.push(text, style);
    }
    style
}

/// The style after one SGR sequence. pi uses any code that is not listed here only to end a style.
fn restyled(style: Style, codes: &str) -> Style {
    let colored = |color| Style { color, ..style };
    if let Some(color) = codes.strip_prefix("38;") {
        return colored(Color::parse_ansi(color));
    }
    match codes.parse::<u8>() {
        // The eight basic colours and then the eight bright ones are the first sixteen of the 256.
        Ok(basic @ 30..=37) => colored(Some(Color::AnsiValue(basic - 30))),
        Ok(bright @ 90..=97) => colored(Some(Color::AnsiValue(bright - 90 + 8))),
        Ok(1) => style.with(Attribute::Bold),
        Ok(2) => style.with(Attribute::Dim),
        Ok(3) => style.with(Attribute::Italic),
        _ => Style::default(),
    }
}
