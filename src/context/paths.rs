//! Paths as the project knows them. Whether one is a Windows path is told by its form and the project's, never by
//! the machine, because a session may be read on another one. No file is touched.

#[derive(Clone, Default)]
pub struct Project {
    /// The working directory, with forward slashes.
    root: Option<String>,
    is_on_windows: bool,
}

impl Project {
    pub fn new(directory: Option<&str>) -> Self {
        let is_on_windows = directory.is_some_and(|directory| has_drive(directory) || is_share(directory));
        let root = directory.map(|directory| if is_on_windows { windows_form(directory) } else { directory.into() });
        Self { root: root.filter(|root| is_absolute(root)), is_on_windows }
    }

    /// `path` from the project's root, or tidied but otherwise as it is if it leads elsewhere.
    pub fn relative(&self, path: &str) -> String {
        if path.contains("://") {
            return path.into();
        }
        let path = if self.is_windows_path(path) { windows_form(path) } else { path.into() };
        if let Some(inside) = self.inside(&path) {
            return inside;
        }
        let leading_slashes = &path[..path.len() - path.trim_start_matches('/').len()];
        or_dot(leading_slashes.to_owned() + &segments(&path).join("/"))
    }

    /// Equal for two spellings of one file's path.
    pub fn identity(&self, path: &str) -> String {
        let relative = self.relative(path);
        if self.is_windows_path(path) { relative.to_lowercase() } else { relative }
    }

    fn is_windows_path(&self, path: &str) -> bool {
        // Under a Unix root, a backslash is a letter of a name.
        self.is_on_windows || has_drive(path) || (self.root.is_none() && path.contains('\\'))
    }

    fn inside(&self, path: &str) -> Option<String> {
        let root = self.root.as_deref()?;
        let absolute = if is_absolute(path) { path.into() } else { format!("{root}/{path}") };
        let (root, absolute) = (segments(root), segments(&absolute));
        let (start, rest) = absolute.split_at_checked(root.len())?;
        let is_same = |(a, b): (&&str, &&str)| a == b || (self.is_on_windows && a.to_lowercase() == b.to_lowercase());
        start.iter().zip(&root).all(is_same).then(|| or_dot(rest.join("/")))
    }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("~/") || has_drive(path) || is_share(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// `\\server\share`, whose backslashes pi turns round when it names the working directory.
fn is_share(path: &str) -> bool {
    path.starts_with(r"\\") || path.starts_with("//")
}

/// `\\?\C:\a`, `C:\a` and Git Bash's `/C/a` all as `C:/a`.
fn windows_form(path: &str) -> String {
    if let Some(share) = path.strip_prefix(r"\\?\UNC\") {
        return format!("//{}", share.replace('\\', "/"));
    }
    let path = path.strip_prefix(r"\\?\").unwrap_or(path).replace('\\', "/");
    match path.as_bytes() {
        [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => format!("{}:{}", &path[1..2], &path[2..]),
        _ => path,
    }
}

/// The names in a path, with `.` and `..` resolved as far as they can be.
fn segments(path: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|&last| last != "..") => _ = names.pop(),
            name => names.push(name),
        }
    }
    names
}

fn or_dot(path: String) -> String {
    if path.is_empty() { ".".into() } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_relative_only_inside_the_project() {
        for (root, path, relative) in [
            (Some("/srv/app"), "/srv/app/src/a.ts", "src/a.ts"),
            (Some("/srv/app/"), "./src/../a.ts", "a.ts"),
            (Some("/srv/app"), "../app/a.ts", "a.ts"),
            (Some("/srv/app"), "/srv/app", "."),
            (Some("/srv/app"), "/srv/apple/a.ts", "/srv/apple/a.ts"),
            (Some("/srv/app"), "/srv/APP/a.ts", "/srv/APP/a.ts"),
            (Some("/srv/app"), "../../../a.ts", "../../../a.ts"),
            (Some("/srv/app"), "~/a.ts", "~/a.ts"),
            (Some("/srv/app"), r"odd\name", r"odd\name"),
            (Some("/srv/app"), "https://a.test/b/../c", "https://a.test/b/../c"),
            (Some("C:/Users/Émile/app"), r"c:\users\émile\APP\src\A.ts", "src/A.ts"),
            (Some(r"C:\app"), r"\\?\C:\app\a.ts", "a.ts"),
            (Some(r"C:\app"), "/c/app/a.ts", "a.ts"),
            (Some(r"C:\app"), r"D:\app\a.ts", "D:/app/a.ts"),
            (Some("//host/share/app"), r"\\HOST\share\app\a.ts", "a.ts"),
            (Some("//host/share/app"), r"\\?\UNC\host\share\app\a.ts", "a.ts"),
            (None, r".\src\a.ts", "src/a.ts"),
            (None, "/srv/app/a.ts", "/srv/app/a.ts"),
        ] {
            assert_eq!(Project::new(root).relative(path), relative, "{path} in {root:?}");
        }
    }

    #[test]
    fn letter_case_tells_files_apart_except_on_windows() {
        for (root, is_same) in [("C:/app", true), ("/app", false)] {
            let project = Project::new(Some(root));
            assert_eq!(project.identity("README.md") == project.identity("readme.md"), is_same, "{root}");
        }
    }
}
