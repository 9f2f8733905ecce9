//! Another extension as pi has loaded it, and the name by which btw.json knows it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::printable::one_line;

/// More than a line of any terminal.
const MAX_DESCRIPTION_CHARS: usize = 300;
/// These name no extension, so the folder above them does.
const PLAIN_NAMES: [&str; 6] = ["index", "src", "dist", "lib", "build", "bundle"];

/// The events by which an extension can hide, block or shape what is sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::VariantArray)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Hook {
    Input,
    BeforeAgentStart,
    MessageEnd,
    Context,
    ContextWithSystem,
    BeforeProviderRequest,
    BeforeProviderHeaders,
    ToolCall,
    ToolResult,
}

/// One file that pi has loaded. A package can have several.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Extension {
    /// The file's whole path, or a name such as `builtin:mcp` for what has no file.
    pub path: String,
    /// The folder of the package that pi installed it from.
    pub package_folder: Option<PathBuf>,
    pub hooks: Vec<Hook>,
    /// Its hooks run after /btw has looked at a main request.
    pub is_after_btw: bool,
    /// It has put a tool of its own in the place of pi's `read`.
    pub replaces_read: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// The package's name, or else the file's or the folder's without its extension.
    pub name: String,
    pub description: String,
    pub keywords: Vec<String>,
}

impl Extension {
    pub fn has(&self, hook: Hook) -> bool {
        self.hooks.contains(&hook)
    }

    pub fn is_built_in(&self) -> bool {
        self.path.starts_with("builtin:")
    }

    /// Whether the user is asked about it. pi's own extensions are part of pi, and a header holds no text.
    pub fn needs_a_decision(&self) -> bool {
        let is_pis_own = self.is_built_in() || self.path.starts_with("<inline");
        !is_pis_own && self.hooks.iter().any(|&hook| hook != Hook::BeforeProviderHeaders)
    }

    /// It reads the disk.
    pub fn identify(&self) -> Identity {
        let file = Path::new(&self.path);
        let nearest = file.ancestors().skip(1).take_while(|_| file.is_absolute()).find_map(|folder| {
            let bytes = std::fs::read(folder.join("package.json")).ok()?;
            Some((folder, serde_json::from_str::<Value>(&encoding_rs::UTF_8.decode(&bytes).0).ok()?))
        });
        let manifest = nearest.filter(|(folder, manifest)| self.belongs_to(folder, manifest));
        let manifest = manifest.map(|(_, manifest)| manifest).unwrap_or_default();
        let keywords = manifest["keywords"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Identity {
            name: manifest["name"].as_str().map_or_else(|| name_of_file(file), str::to_owned),
            description: one_line(manifest["description"].as_str().unwrap_or_default(), MAX_DESCRIPTION_CHARS),
            keywords: keywords.map(str::to_owned).collect(),
        }
    }

    /// A file in `.pi/extensions` lies under the project's package.json, and is no part of that package.
    fn belongs_to(&self, folder: &Path, manifest: &Value) -> bool {
        let file = Path::new(&self.path);
        let mut declared = manifest["pi"]["extensions"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let covers = |pattern: &str| file.starts_with(folder.join(pattern.split('*').next().unwrap_or_default()));
        let is_installed =
            self.package_folder.as_deref() == Some(folder) && file.starts_with(folder.join("extensions"));
        declared.any(covers) || is_installed || file.with_extension("") == folder.join("index")
    }
}

fn name_of_file(file: &Path) -> String {
    let without_extension = file.with_extension("");
    let mut names = without_extension.iter().rev().map(|name| name.to_string_lossy());
    names.find(|name| !PLAIN_NAMES.contains(&name.as_ref())).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_has_its_packages_name_only_if_it_is_part_of_it() {
        let top = tempfile::tempdir().unwrap();
        for (folder, manifest) in [
            ("", r#"{ "name": "my-app" }"#),
            (
                "declared",
                "\u{feff}{ \"name\": \"@a/b\", \"pi\": { \"extensions\": [\"./src/main.ts\", \"more/*.ts\"] } }",
            ),
            ("plain", r#"{ "name": "pi-plain" }"#),
        ] {
            std::fs::create_dir_all(top.path().join(folder)).unwrap();
            std::fs::write(top.path().join(folder).join("package.json"), manifest).unwrap();
        }
        for (file, package_folder, name) in [
            ("declared/src/main.ts", None, "@a/b"),
            ("declared/more/second.ts", None, "@a/b"),
            ("declared/test/stand-in.ts", None, "stand-in"),
            ("plain/index.ts", None, "pi-plain"),
            ("plain/extensions/a.ts", Some("plain"), "pi-plain"),
            (".pi/extensions/mask.keys.ts", None, "mask.keys"),
            (".pi/extensions/gate/src/index.js", None, "gate"),
            ("loose.ts", Some(""), "loose"),
        ] {
            let path = top.path().join(file).display().to_string();
            let package_folder = package_folder.map(|folder| top.path().join(folder));
            assert_eq!(Extension { path, package_folder, ..Extension::default() }.identify().name, name);
        }
    }
}
