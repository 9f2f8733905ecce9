//! After its last prompt, `pi -p` prints the session's last reply, however old. The host prevents that by moving
//! to an empty session, which it may do only when no later prompt needs this one.

use super::spelling::arguments_of;

/// Whether the latest of the `/btw` arguments that were `asked` is the last of the command line's `prompts`.
pub fn is_last_prompt(prompts: &[String], asked: &[String]) -> bool {
    let Some(latest) = asked.last() else { return false };
    let prompts: Vec<&str> = prompts.iter().map(|prompt| arguments_of(prompt).unwrap_or(prompt)).collect();
    // With no prompt on the command line, the piped input is the only one.
    if prompts.last().is_some_and(|last| last != latest) {
        return false;
    }
    let times_asked = asked.iter().filter(|arguments| *arguments == latest).count();
    let times_given = prompts.iter().filter(|prompt| *prompt == latest).count();
    times_asked >= times_given
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_of_equal_prompts_is_the_last() {
        let strings = |texts: &[&str]| texts.iter().map(ToString::to_string).collect::<Vec<_>>();
        for (prompts, asked, expected) in [
            (&["/btw why?"][..], &["why?"][..], true),
            (&[], &["piped"], true),
            (&["/btw why?", "go on"], &["why?"], false),
            (&["/btw same", "go on", "/btw same"], &["same"], false),
            (&["/btw same", "go on", "/btw same"], &["same", "same"], true),
        ] {
            assert_eq!(is_last_prompt(&strings(prompts), &strings(asked)), expected, "{asked:?} of {prompts:?}");
        }
    }
}
