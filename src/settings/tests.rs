use std::fs;
use std::path::PathBuf;

use super::*;
use crate::base::failure::Result;

/// pi's folder, with a btw.json of this content.
struct Home(tempfile::TempDir);

impl Home {
    fn with(content: impl AsRef<[u8]>) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(home.btw_json().parent().unwrap()).unwrap();
        fs::write(home.btw_json(), content).unwrap();
        home
    }

    fn btw_json(&self) -> PathBuf {
        self.0.path().join("piex-dev/btw/btw.json")
    }

    fn read(&self) -> Settings {
        Store::beside(&self.0.path().join("agent")).read()
    }

    fn save(&self, key: Key, value: Option<&str>) -> Result<()> {
        Store::beside(&self.0.path().join("agent")).save(key, value)
    }

    fn saved(&self) -> String {
        fs::read_to_string(self.btw_json()).unwrap()
    }
}

const CLEAN: &str = "{\n  \"model\": \"mock/vendor/m3\",\n  \"thinkingLevel\": \"low\"\n}\n";

#[test]
fn a_file_as_people_save_and_type_it_reads_like_a_clean_one() {
    let model = Some(ModelName { provider: "mock".into(), id: "vendor/m3".into() });
    let expected = Settings { model, thinking_level: Some(ThinkingLevel::Low), ..Settings::default() };
    let utf_16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let contents: [Vec<u8>; 5] = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        utf_16,
        "// 便宜的模型\n{ \"model\": \" mock / vendor/m3 \", /* why */ \"thinkingLevel\": \"Low\", \"mine\": [1], }"
            .into(),
        "{ Model: 'mock/vendor/m3', thinking_level: 'LOW' }".into(),
    ];
    for content in contents {
        assert_eq!(Home::with(&content).read(), expected, "{}", String::from_utf8_lossy(&content));
    }
    for content in ["", " \n", "null", "{}", r#"{ "model": null, "thinkingLevel": "" }"#] {
        assert_eq!(Home::with(content).read(), Settings::default(), "{content}");
    }
}

#[test]
fn a_problem_is_named() {
    for (content, words) in [
        (r#"{ "thinkingLevel": "hard" }"#, r#"btw.json: thinkingLevel cannot be "hard"; use one of off, minimal, low"#),
        (r#"{ "model": 5 }"#, "model cannot be 5; use provider/id"),
        (r#"{ "thinking": "low" }"#, "did you mean thinkingLevel"),
        ("{\n\"model\"：\"mock/m1\" }", "line 2"),
        (r#"{ "shortcut": "Ctrl+M" }"#, "ctrl+m, which terminals send as Enter"),
        (r#"{ "shortcut": "ctrl+[" }"#, "send as Esc"),
        (r#"{ "history": "yes" }"#, "use true or false"),
        ("[]", "must hold an object"),
        (&" ".repeat(300_000), "256 KiB"),
        (&"[".repeat(100_000), "nesting"),
    ] {
        let warnings = Home::with(content).read().warnings;
        assert!(warnings.concat().contains(words), "{warnings:?}");
    }
}

#[test]
fn a_bad_value_costs_only_itself() {
    assert_eq!(Home::with(r#"{ "model": 5, "context": "full" }"#).read().context, Mode::Full);
}

#[test]
fn no_slip_widens_look_ups() {
    for content in
        [r#"{ "lookups": "none" }"#, r#"{ "lookups": false }"#, r#"{ "lookup": "off" }"#, r#"{ "lookups": "off" "#]
    {
        let settings = Home::with(content).read();
        assert!(settings.lookups != LookupScope::Project && settings.warnings.len() == 1, "{content}");
    }
}

#[test]
fn only_a_slip_in_lookups_is_said_to_turn_them_off() {
    let settings = Home::with(r#"{ "context": "lookups" }"#).read();
    assert_eq!(settings.lookups, LookupScope::Project);
    assert!(settings.warnings[0].ends_with("It is ignored."), "{:?}", settings.warnings);
}

#[test]
fn saving_keeps_comments_and_unknown_keys() {
    let home =
        Home::with("{\n  // cheap\n  \"model\": \"mock/m1\",\n  \"context\": \"full\", // for now\n  \"mine\": 1\n}\n");
    home.save(Key::ThinkingLevel, Some("low")).unwrap();
    home.save(Key::Context, None).unwrap();
    home.save(Key::Model, None).unwrap();
    assert_eq!(
        home.saved(),
        "{\n  // cheap\n  \"model\": null,\n  \"context\": null, // for now\n  \"mine\": 1,\n  \"thinkingLevel\": \"low\"\n}\n"
    );
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_symbolic_link() {
    let home = Home::with("{}");
    let dotfile = home.0.path().join("dotfile.json");
    fs::rename(home.btw_json(), &dotfile).unwrap();
    std::os::unix::fs::symlink(&dotfile, home.btw_json()).unwrap();
    home.save(Key::Context, Some("full")).unwrap();
    assert!(home.btw_json().is_symlink() && fs::read_to_string(dotfile).unwrap().contains("full"));
}

#[test]
fn a_file_that_cannot_be_parsed_is_not_overwritten() {
    let home = Home::with("{ \"model\": ");
    assert!(home.save(Key::ThinkingLevel, Some("low")).unwrap_err().message.ends_with("Nothing was saved."));
    assert_eq!(home.saved(), "{ \"model\": ");
}

#[test]
fn the_json_schema_has_the_same_keys_values_and_defaults() {
    let schema: Value = serde_json::from_str(include_str!("../../btw.schema.json")).unwrap();
    let properties = schema["properties"].as_object().unwrap();
    assert!(properties.keys().eq(Key::VARIANTS.iter().map(|key| key.name())));
    for &key in Key::VARIANTS {
        let property = &properties[key.name()];
        let listed = property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        assert!(listed.eq(key.choices()), "{key:?}");
        let mut settings = Settings::default();
        assert_eq!(settings.take(key.name(), &property["default"]), Ok(()));
        assert_eq!(settings, Settings::default());
        for example in property["examples"].as_array().into_iter().flatten() {
            assert_eq!(Settings::default().take(key.name(), example), Ok(()));
        }
    }
}

#[test]
fn hooks_are_all_none_or_chosen_by_name() {
    for (value, privacy, lens, warnings) in [
        ("true", Some(true), Some(true), 0),
        (r#""False""#, Some(false), Some(false), 0),
        ("null", None, None, 0),
        (r#"{ "PI-privacy": true, "pi-lens": "false" }"#, Some(true), Some(false), 0),
        (r#"{ "pi-privacy": "yes", "pi-lens": false }"#, None, Some(false), 1),
        (r#"["pi-privacy"]"#, None, None, 1),
    ] {
        let settings = Home::with(format!(r#"{{ "hooks": {value} }}"#)).read();
        let found = (settings.hooks.about("pi-privacy"), settings.hooks.about("pi-lens"), settings.warnings.len());
        assert_eq!(found, (privacy, lens, warnings), "{value}");
    }
}

#[test]
fn a_choice_of_extensions_is_added_to_the_earlier_ones() {
    let home = Home::with("{\n  \"hooks\": {\n    \"a\": true, // mine\n    \"B\": true\n  }\n}\n");
    Store::beside(&home.0.path().join("agent")).save_hooks(&[("b".into(), false), ("c".into(), true)]).unwrap();
    assert_eq!(
        home.saved(),
        "{\n  \"hooks\": {\n    \"a\": true, // mine\n    \"B\": false,\n    \"c\": true\n  }\n}\n"
    );
}

#[test]
fn a_choice_that_cannot_be_saved_holds_for_the_process() {
    let home = Home::with("{ \"model\": ");
    let failure = Store::beside(&home.0.path().join("agent")).save_hooks(&[("a".into(), false)]).unwrap_err();
    assert!(failure.message.ends_with("holds until pi ends."), "{}", failure.message);
    assert_eq!((home.read().hooks.about("a"), home.saved().as_str()), (Some(false), "{ \"model\": "));
}
