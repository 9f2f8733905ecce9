//! The blocks around a line, judged by indentation alone, so that any language will do.

/// The class, the function and the branch or loop.
const MAX_OPENERS: usize = 3;

/// The lines that open the blocks around this one, the outermost first, and a decorator above them.
pub fn openers(lines: &[&str], line: usize) -> Vec<usize> {
    let mut found = Vec::new();
    let mut inner = line;
    while let Some(outer) = opener(lines, inner) {
        found.insert(0, outer);
        inner = outer;
    }
    found.truncate(MAX_OPENERS);
    let above = found.iter().chain([&line]).filter_map(|line| line.checked_sub(1));
    let decorators: Vec<usize> = above.filter(|&line| lines[line].trim_start().starts_with('@')).collect();
    [found, decorators].concat()
}

/// The last line of the block that this line opens, or else of the one that it stands in.
pub fn end(lines: &[&str], line: usize) -> usize {
    let end_of = |first: usize| {
        let is_outside = |&later: &usize| depth(lines[later]).is_some_and(|own| Some(own) <= depth(lines[first]));
        (first + 1..lines.len()).find(is_outside).unwrap_or(lines.len()) - 1
    };
    let opens_block = lines[line + 1..].iter().find_map(|text| depth(text)) > depth(lines[line]);
    if opens_block { end_of(line) } else { opener(lines, line).map_or(line, end_of) }
}

fn opener(lines: &[&str], line: usize) -> Option<usize> {
    let own = depth(lines[line]).filter(|&own| own > 0)?;
    (0..line).rfind(|&earlier| depth(lines[earlier]).is_some_and(|other| other < own))
}

/// None for a line that opens and closes nothing: a blank one, or the end of a signature of several lines.
fn depth(text: &str) -> Option<usize> {
    let content = text.trim_start();
    (!content.is_empty() && !content.starts_with([')', '{'])).then(|| text.len() - content.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_placed_in_its_function_whatever_its_signature_looks_like() {
        let text = "A = 1\n@on(save)\ndef notify(\n  user,\n):\n  if user:\n\n    send()\n    log()\n  done()\nB = 2";
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!((openers(&lines, 7), openers(&lines, 10)), (vec![2, 5, 1], vec![]));
        assert_eq!([0, 2, 7, 10].map(|line| end(&lines, line)), [0, 9, 8, 10]);
    }
}
