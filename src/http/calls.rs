//! Puts together the tool calls of one reply from their pieces.

use super::halves::Halves;
use super::json::Json;
use crate::base::message::ToolCall;

/// Several times what a round of look-ups serves. Later calls are dropped.
const MAX_CALLS: usize = 16;
/// A look-up takes a query or a path. Longer arguments are cut, which leaves them invalid.
const MAX_ARGUMENT_BYTES: usize = 16 << 10;
/// Gateways pack a whole signature into a call's id.
const MAX_LABEL_BYTES: usize = 16 << 10;

/// What an event says about which call it belongs to. Servers leave out any of these.
#[derive(Clone, Copy, Default)]
pub struct Label<'a> {
    pub index: Json<'a>,
    pub id: Json<'a>,
    pub name: Json<'a>,
}

#[derive(Default)]
pub struct Calls(Vec<Call>);

#[derive(Default)]
struct Call {
    index: Option<u32>,
    id: String,
    name: String,
    arguments: String,
    /// The arguments came in one piece, so pieces that follow spell them again.
    is_whole: bool,
    halves: Halves,
}

impl Calls {
    /// Adds a piece of a call's arguments. Some servers send all of them as an object instead.
    pub fn append(&mut self, label: Label, piece: Json) {
        if piece.is_object() {
            return self.replace(label, piece);
        }
        let call = self.find_or_start(label);
        let piece = piece.piece(&mut call.halves);
        if !piece.is_empty() && std::mem::take(&mut call.is_whole) {
            call.arguments.clear();
        }
        call.arguments.push_str(cut(&piece, MAX_ARGUMENT_BYTES - call.arguments.len()));
    }

    /// Sets all of a call's arguments, which are an object or its JSON in a string.
    pub fn replace(&mut self, label: Label, arguments: Json) {
        let call = self.find_or_start(label);
        let whole = if arguments.is_object() { arguments.as_written().into() } else { arguments.text() };
        if arguments.is_set() && !whole.is_empty() {
            call.arguments = cut(&whole, MAX_ARGUMENT_BYTES).into();
            call.is_whole = true;
        }
    }

    pub fn add_whole(&mut self, label: Label, arguments: Json) {
        self.replace(Label { name: label.name, ..Label::default() }, arguments);
        let id = label.id.text();
        if self.0.iter().all(|call| call.id != id)
            && let Some(added) = self.0.last_mut()
        {
            added.id = cut(&id, MAX_LABEL_BYTES).into();
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Each call keeps its place, by which the reply's blocks refer to it. Without a single name there are none.
    pub fn finish(self) -> Vec<ToolCall> {
        if self.0.iter().all(|call| call.name.is_empty()) {
            return Vec::new();
        }
        let or = |text: String, otherwise: &str| if text.trim().is_empty() { otherwise.into() } else { text };
        let finish = |call: Call| ToolCall {
            id: or(call.id, &format!("call_{:08x}", fastrand::u32(..))),
            name: or(call.name, "unnamed"),
            arguments: or(call.arguments, "{}"),
        };
        self.0.into_iter().take(MAX_CALLS).map(finish).collect()
    }

    fn find_or_start(&mut self, label: Label) -> &mut Call {
        let labelled = Call {
            index: label.index.count(),
            id: cut(&label.id.text(), MAX_LABEL_BYTES).into(),
            name: cut(&label.name.text(), MAX_LABEL_BYTES).into(),
            ..Call::default()
        };
        let Some(at) = self.0.iter().rposition(|call| call.is_continued_by(&labelled)) else {
            // One place past the limit takes the pieces of the calls that are dropped.
            self.0.truncate(MAX_CALLS);
            self.0.push(labelled);
            return self.0.last_mut().expect("a call was just added");
        };
        let call = &mut self.0[at];
        call.index = call.index.or(labelled.index);
        if call.name.is_empty() {
            call.name = labelled.name;
        }
        if call.id.is_empty() {
            call.id = labelled.id;
        }
        call
    }
}

impl Call {
    fn is_continued_by(&self, next: &Self) -> bool {
        let both_have_ids = !self.id.is_empty() && !next.id.is_empty();
        let is_named = !next.name.is_empty();
        // Some servers give every call the index 0.
        if is_named && both_have_ids && self.id != next.id {
            return false;
        }
        if self.index.is_some() && next.index.is_some() {
            return self.index == next.index;
        }
        if both_have_ids {
            return self.id == next.id;
        }
        !is_named
    }
}

fn cut(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
