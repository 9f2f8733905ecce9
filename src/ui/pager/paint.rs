//! Styles to escape sequences, and the host's escape sequences to styles.

use std::collections::HashMap;

use crossterm::Command;
use crossterm::style::{Attribute, Color, SetAttribute, SetAttributes, SetForegroundColor};

use crate::ui::markdown::{Line, Style, Tone};

#[derive(Default)]
pub struct Palette(HashMap<Tone, Style>);

impl Palette {
    pub fn new(colors: &HashMap<Tone, String>, _hyperlinks: bool) -> Self {
        Self(
            colors
                .iter()
                .map(|(&tone, sequence)| (tone, read(sequence, &mut Line::default(), Style::default())))
                .collect(),
        )
    }

    pub fn paint(&self, line: &Line) -> String {
        let mut out = String::new();
        for (text, style) in line.spans(0..line.text.len()) {
            let themed = self.0.get(&style.tone).copied().unwrap_or_default();
            let (color, attributes) = (style.color.or(themed.color), style.attributes | themed.attributes);
            let start = out.len();
            // Writing to a string cannot fail.
            if let Some(color) = color {
                let _ = SetForegroundColor(color).write_ansi(&mut out);
            }
            let _ = SetAttributes(attributes).write_ansi(&mut out);
            let is_styled = out.len() > start;
            out.push_str(text);
            if is_styled {
                let _ = SetAttribute(Attribute::Reset).write_ansi(&mut out);
            }
        }
        out
    }
}

/// Appends coloured text to `line`, and gives the style that it ends in.
pub fn read(colored: &str, line: &mut Line, mut style: Style) -> Style {
    let mut pieces = colored.split("\x1b[");
    line.push(pieces.next().unwrap_or_default(), style);
    for (codes, text) in pieces.filter_map(|piece| piece.split_once('m')) {
        match (codes.strip_prefix("38;"), codes.parse::<u8>()) {
            (Some(color), _) => style.color = Color::parse_ansi(color),
            (_, Ok(basic @ 30..=37)) => style.color = Some(Color::AnsiValue(basic - 30)),
            (_, Ok(bright @ 90..=97)) => style.color = Some(Color::AnsiValue(bright - 82)),
            (_, Ok(1)) => style = style.with(Attribute::Bold),
            (_, Ok(2)) => style = style.with(Attribute::Dim),
            (_, Ok(3)) => style = style.with(Attribute::Italic),
            _ => style = Style::default(),
        }
        line.push(text, style);
    }
    style
}
