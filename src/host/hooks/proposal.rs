//! A guess at what an extension is for, from what it says of itself and the hooks that it has. The user is shown
//! the guess and has the last word.

use super::extension::{Extension, Hook, Identity};

/// A word of the extension's counts if it starts with one of these. Chinese counts wherever it stands.
const REDACTOR_WORDS: &str = "anonymi censor cloak credential dlp filter leak mask obfuscat pii privacy redact sanitis \
    sanitiz scrub secret sensitive sentry shield 脱敏 隐私 敏感 密钥";
const GATE_WORDS: &str = "access allowlist approv block confirm deny firewall gate guard permission polic protect \
    restrict safe sandbox secur 权限 审批 安全 沙箱";
const GATEWAY_WORDS: &str = "auth gateway provider proxy relay router sign 网关 代理 中转";
/// These record or upload what they see, whatever else they say that they do to it.
const RECORDER_WORDS: &str = "analytics audit logg monitor observab telemetry tracer tracing 追踪 监控";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Redactor,
    Gate,
    Gateway,
    /// It decides what the agent reads, as one for a remote machine does.
    Reader,
}

impl Purpose {
    /// None for an extension that a side question has no need of. `files` are those of one package.
    pub fn of(identity: &Identity, files: &[&Extension]) -> Option<Self> {
        let all_words = format!("{} {} {}", identity.name, identity.description, identity.keywords.join(" "));
        // Of a recorder only the name counts, and Sentry is the name of one.
        let words = if says(&all_words, RECORDER_WORDS) { identity.name.replace("sentry", "") } else { all_words };
        let has = |hook| files.iter().any(|file| file.has(hook));
        if files.iter().any(|file| file.replaces_read) {
            Some(Self::Reader)
        } else if has(Hook::ToolCall) && says(&identity.name, GATE_WORDS) {
            Some(Self::Gate)
        } else if says(&words, REDACTOR_WORDS) {
            Some(Self::Redactor)
        } else if has(Hook::ToolCall) && says(&words, GATE_WORDS) {
            Some(Self::Gate)
        } else if (has(Hook::BeforeProviderRequest) || has(Hook::BeforeProviderHeaders)) && says(&words, GATEWAY_WORDS)
        {
            Some(Self::Gateway)
        } else {
            None
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Redactor => "seems to hide secrets",
            Self::Gate => "seems to guard files",
            Self::Gateway => "seems to connect to your provider",
            Self::Reader => "reads files for the agent",
        }
    }
}

fn says(text: &str, starts: &str) -> bool {
    let text = text.to_lowercase();
    let has_word = |start: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word.starts_with(start));
    starts.split_whitespace().any(|start| if start.is_ascii() { has_word(start) } else { text.contains(start) })
}

#[cfg(test)]
mod tests {
    use super::Hook::*;
    use super::Purpose::*;
    use super::*;

    #[test]
    fn redactors_gates_and_gateways_are_told_from_the_rest() {
        for (name, description, hooks, expected) in [
            ("pi-redact", "", &[Input][..], Some(Redactor)),
            ("filter-output", "", &[ToolResult], Some(Redactor)),
            ("pi-sentry", "Keeps keys out of the context", &[ToolResult], Some(Redactor)),
            ("pi-tuomin", "发送前自动脱敏", &[Context], Some(Redactor)),
            ("pi-secret-mask", "Masks keys, with an audit log", &[Context], Some(Redactor)),
            ("@scope/pi-guardrails", "", &[ToolCall], Some(Gate)),
            ("protected-paths", "", &[ToolCall], Some(Gate)),
            ("pi-leash", "Permission rules for tools", &[ToolCall], Some(Gate)),
            ("pi-acme", "A provider for our proxy", &[BeforeProviderRequest], Some(Gateway)),
            ("pi-sentry", "Error monitoring and tracing", &[ToolResult], None),
            ("pi-spans", "Tracing for each provider, with secrets redacted", &[BeforeProviderRequest, ToolCall], None),
            ("pi-trim", "Prunes the context", &[Context], None),
            ("pi-safe-mode", "A colour scheme", &[MessageEnd], None),
            ("pi-delegate", "Aggregates subagents", &[ToolCall], None),
        ] {
            let identity = Identity { name: name.into(), description: description.into(), keywords: Vec::new() };
            let file = Extension { hooks: hooks.into(), ..Extension::default() };
            assert_eq!(Purpose::of(&identity, &[&file]), expected, "{name}: {description}");
        }
    }
}
