//! Keeps credentials out of look-ups: whole files by their names, and values in other files by their form.

mod mask;
mod names;

pub use mask::masked;
pub use names::{Surroundings, is_file_of_secrets};
