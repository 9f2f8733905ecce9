//! Generates `pi/protocol.ts` from the Rust types, and fails when the committed file has drifted from them.

use std::collections::BTreeMap;

use strum::VariantArray;
use ts_rs::{Config, TS, TypeVisitor};

use super::{Effect, EngineOptions, Input};
use crate::host::hooks::Hook;
use crate::host::models::Catalogue;
use crate::lookup::tools::TOOLS;
use crate::ui::markdown::Tone;
use crate::ui::pager::{Frame, Viewport};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/pi/protocol.ts");
const HEADER: &str = r#"// Generated from the Rust types by `npm run protocol`. Do not edit.
import type { Api, Message as PiMessage, Model as PiModel, Tool as PiTool } from "@earendil-works/pi-ai";
"#;

/// Every type that was reached, by name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new();
        let is_declared = T::output_path().is_some();
        if is_declared && !self.0.contains_key(&T::ident(&config)) {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
            self.0.insert(T::ident(&config), declaration);
            T::visit_dependencies(self);
        }
    }
}

fn generated() -> String {
    let mut declarations = Declarations::default();
    declarations.visit::<EngineOptions>();
    declarations.visit::<Catalogue>();
    declarations.visit::<Input>();
    declarations.visit::<Effect>();
    declarations.visit::<Viewport>();
    declarations.visit::<Frame>();
    let types: String = declarations.0.into_values().collect();
    let tones = serde_json::to_string(Tone::VARIANTS).unwrap();
    let tools: Vec<String> = TOOLS.iter().map(|tool| format!("{:?}", tool.name)).collect();
    let tools = tools.join(" | ");
    let hooks = serde_json::to_string(Hook::VARIANTS).unwrap();
    format!(
        "{HEADER}{types}\nexport type ToolName = {tools};\n\nexport const TONES: Tone[] = {tones};\n\nexport const HOOKS: Hook[] = {hooks};\n"
    )
}

#[test]
fn protocol_ts_matches_the_rust_types() {
    let committed = std::fs::read_to_string(PATH).unwrap_or_default().replace("\r\n", "\n");
    assert!(committed == generated(), "src/pi/protocol.ts is out of date: run `npm run protocol`");
}

#[test]
#[ignore = "`npm run protocol` runs it"]
fn write_protocol_ts() {
    std::fs::write(PATH, generated()).unwrap();
    protocol_ts_matches_the_rust_types();
}
