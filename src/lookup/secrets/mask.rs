//! Masks credentials in a whole text. Every line keeps its number.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK: &str = "[masked]";

/// The end of a name whose value is a credential.
const KEY: &str = r"(?:(?i:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|app|auth|encryption|license|master|private|secret|signing)[_.-]?key|(?:\b|_)(?:pass|pwd|auth))|Pass|Pwd|(?u:密码|密钥))(?i:_?(?:base|hash|prod|dev|test|[0-9]))?";
const QUOTED: &str = r#"(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|`([^`\n]+)`)"#;
const BARE: &str = r#"([^\s"'`]+)"#;

/// In each rule, the group that matched is the secret.
static ALWAYS_SECRET: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:([^(){};]*?)-----END|((?:\s|\\n|[A-Za-z0-9+/=]{16,})+))",
        r"\b(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|SG\.[\w-]{16,}\.[\w-]{16,}|(?:LTAI|AKID)[A-Za-z0-9]{12,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+|AGE-SECRET-KEY-1\w+)",
        r"hooks\.slack\.com/services/([\w/]{20,})|/api/webhooks/\d+/([\w-]{20,})",
    ])
});

/// These mask a value unless it only stands for one.
static IN_ANY_FILE: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        r#"://[^\s/:@"']*:([^\s/"']+)@"#,
        r#"(?i)authorization["']?[:=, ]+["']?(?:bearer|basic|token) ([\w.~+/=-]+)|bearer ([\w.~+/=-]*[0-9][\w.~+/=-]{6,})"#,
        // An assignment, with or without a type, or the default for a variable.
        &format!(
            r#"{KEY}\\?["']?[\])]?[ \t]*(?:(?::[ \t]*[&\w<>]+[ \t]*)?=>?\s*|:=?[ \t]*|(?:or|\|\||\?\?)\s+)[bru]?{QUOTED}"#
        ),
        &format!(r#"(?:PASS(?:WORD|WD)?|SECRET|TOKEN|_KEY)["'],\s*(?:default=)?{QUOTED}"#),
        r#"(?:PASS(?:WORD|WD)?|SECRET|TOKEN|(?:API|ACCESS|SECRET)_KEY)(?:=|:-)([^\s"'`(){}\[\],;]+)(?:[\s"'`};]|$)"#,
        &format!(r#"name["']?: ["']?\w*{KEY}["']?,?\s+[-+]?\s*["']?value["']?: (?:{QUOTED}|{BARE})"#),
        &format!(r"{KEY}>([^<>\n]+)</"),
        &format!(
            r#"(?:--[a-z-]*(?:password|token|secret|api-key)[= ]|\bmysql\w* .*? -p|\b(?:sshpass|login .*?) -p ?|\bredis-cli .*?-a |requirepass |\bcurl .*?(?:-u|--user) ["']?[^\s:]+:)(?:{QUOTED}|{BARE})"#
        ),
        r"(?i)(?:identified by|password) '([^'\n]+)'",
    ])
});

/// In code, a bare word after a key is a variable or a type. Elsewhere it is the value.
static OUTSIDE_CODE: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        &format!(
            r#"{KEY}[ \t]*(?:=[ \t]*|:[ \t]+(?:[|>][-+]?\s+)?|(?u:：))([^\s"'`][^\n]*?)(?: #|[ \t]+--?[a-z]|[ \t]*$)"#
        ),
        &format!(r"ENV \w*{KEY} {BARE}"),
    ])
});

const CODE_EXTENSIONS: &str = "c cc cjs cpp cs dart ex exs go h hpp html ipynb java js jsx kt lua m mjs php py pyi rb \
    rs scala svelte swift ts tsx vue zig";
const PLAIN_VALUES: [&str; 12] =
    ["true", "false", "null", "none", "nil", "yes", "no", "read", "write", "required", "string", "include"];

fn compiled(patterns: &[&str]) -> Vec<Regex> {
    let compile = |pattern: &&str| RegexBuilder::new(pattern).unicode(false).multi_line(true).build();
    patterns.iter().map(|pattern| compile(pattern).expect("the pattern is valid")).collect()
}

/// `name` is that of the file which the text is from, if any.
pub fn masked(name: &str, text: String) -> String {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_code = CODE_EXTENSIONS.split(' ').any(|known| known == extension);
    let mut secrets = found(&IN_ANY_FILE, &text);
    if !is_code {
        secrets.extend(found(&OUTSIDE_CODE, &text));
    }
    secrets.retain(|secret| !stands_for_a_value(&text[secret.clone()]));
    secrets.extend(found(&ALWAYS_SECRET, &text));
    if secrets.is_empty() {
        return text;
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for Range { start, end } in secrets {
        if end > done {
            out.push_str(&text[done..start.max(done)]);
            let lines: Vec<&str> = text[start.max(done)..end].split('\n').map(masked_line).collect();
            out.push_str(&lines.join("\n"));
            done = end;
        }
    }
    out + &text[done..]
}

/// What is blank stays, and so does a lone sign at the start of a diff's line.
fn masked_line(line: &str) -> &str {
    if line.trim().len() > 1 || line.contains(char::is_alphanumeric) { MASK } else { line }
}

fn found(rules: &[Regex], text: &str) -> Vec<Range<usize>> {
    let matches = rules.iter().flat_map(|rule| rule.captures_iter(text.as_bytes()));
    let groups = matches.filter_map(|groups| groups.iter().skip(1).flatten().next());
    groups.map(|group| text.floor_char_boundary(group.start())..text.ceil_char_boundary(group.end())).collect()
}

/// A variable, a placeholder, a switch, a label in another script, or a dependency's version.
fn stands_for_a_value(value: &str) -> bool {
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_uppercase() || c == '_'));
    let version = value.trim_start_matches(['^', '~', '>', '=']);
    is_variable
        || value.starts_with(['{', '<', '['])
        || !value.contains(|c: char| c.is_ascii_alphanumeric())
        || PLAIN_VALUES.iter().any(|plain| value.eq_ignore_ascii_case(plain))
        || version.contains('.') && version.split('.').all(|part| part.parse::<u16>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_masked_however_it_is_written() {
        let key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nhunter2=";
        for (name, text) in [
            ("compose.yml", "  POSTGRES_PASSWORD: hunter2\n  port: 5432"),
            ("compose.yml", "  - DB_PASS=hunter2\n  - URL=${DB_PASSWORD:-hunter2}"),
            ("a.yml", "- name: API_TOKEN\n  value: \"hunter2\"\npassword: |\n  hunter2"),
            ("app.ini", "password = correct hunter2 staple # note"),
            ("settings.py", "'PASSWORD': 'hunter2', 'PORT': 5432"),
            ("settings.py", "SECRET_KEY = os.environ.get(\n 'DJANGO_SECRET_KEY') or 'hunter2'"),
            ("settings.py", "x = getenv('DB_PASSWORD', 'hunter2'); api_key: str = \"hunter2\""),
            ("a.ts", "const dbPass = process.env.TOKEN ?? `hunter2`; // 密码 = '汉hunter2'"),
            (".mcp.json", r#"{"env":{"AUTH_TOKEN":"hunter2"},"headers":{"Authorization":"Bearer hunter2"}}"#),
            (".bash_history", "mysql -u root -phunter2 db\nexport GH_TOKEN=hunter2\ncurl -u me:hunter2 x"),
            (".bash_history", "psql postgres://me:p@hunter2@db:5432/x\ndeploy --auth-token hunter2"),
            ("pom.xml", "<password>hunter2</password>"),
            ("init.sql", "CREATE USER a IDENTIFIED BY 'hunter2';"),
            ("a.md", "ghp_hunter2aaaaaaaaaaaaaaaaaaaaaaaa and sk-ant-hunter2aaaaaaaaaaaaaaaaaaaa"),
            ("a.txt", &format!("-----BEGIN RSA PRIVATE KEY-----\n{key}\n-----END RSA PRIVATE KEY-----\nafter")),
            ("key.json", &format!("{:?}", format!("-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----"))),
            ("cut.txt", "-----BEGIN PRIVATE KEY-----\nhunter2DANBgkqhkiG9w0BAQEFAASC\n"),
        ] {
            let out = masked(name, text.into());
            assert!(!out.contains("hunter2") && out.contains(MASK), "{out}");
            assert_eq!(out.lines().count(), text.lines().count(), "{out}");
            assert_eq!(out.contains("5432"), text.contains("5432"), "{out}");
        }
    }

    #[test]
    fn what_only_handles_a_credential_stays() {
        for (name, text) in [
            ("a.py", "password = get_password()\nlogin(password=password, token=TOKEN)\nif token == 'x': pass"),
            ("a.py", "fields = ['username', 'password', 'email']\nPASSWORD_MIN_LENGTH = 8\nmax_tokens = '5'"),
            ("a.ts", "interface A { token: string }\nconst bypass = 'on'; fetch(u, { credentials: 'include' })"),
            ("ci.yml", "token: ${{ secrets.TOKEN }}\nid-token: write\npassword: $DB_PASSWORD\nsecret:\n  name: a"),
            ("package.json", r#"{"jsonwebtoken": "^9.0.2", "url": "http://localhost:8080/@me"}"#),
            ("a.rs", "const HEAD: &str = \"-----BEGIN PRIVATE KEY-----\";\nfn parse() {}\nconst END = \"-----END\";"),
        ] {
            assert_eq!(masked(name, text.into()), text);
        }
    }
}
