/// Node ignores this signal, which comes when git ends before it has read its input.
pub fn ignore_sigpipe() {
    // SAFETY: no handler is installed.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN)
    };
}
