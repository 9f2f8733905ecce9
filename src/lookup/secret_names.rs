//! Names that people and programs give to files of secrets. All of them are compared in lower case.

const FOLDERS: [&str; 9] =
    [".aws", ".azure", ".docker", ".gnupg", ".kube", ".password-store", ".secrets", ".ssh", ".terraform"];
const FILES: [&str; 19] = [
    ".dev.vars",
    ".dockercfg",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".vault-token",
    ".yarnrc.yml",
    "_netrc",
    "auth.json",
    "kubeconfig",
    "local.settings.json",
    "token.json",
    "wp-config.php",
];
const EXTENSIONS: [&str; 16] = [
    "asc", "env", "gpg", "jks", "kdbx", "key", "keystore", "keytab", "ovpn", "p12", "p8", "pem", "pfx", "ppk",
    "tfstate", "tfvars",
];
const SSH_KEYS: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
/// Data with one of these in its name holds secrets. Source code with such a name only handles them.
const WORDS: [&str; 8] =
    ["apikey", "credential", "password", "privatekey", "secret", "serviceaccount", "adminsdk", "passwd"];
const DATA_EXTENSIONS: [&str; 13] =
    ["", "bak", "cfg", "conf", "csv", "db", "ini", "json", "properties", "toml", "txt", "yaml", "yml"];
const EXAMPLE_WORDS: [&str; 4] = ["dist", "example", "sample", "template"];

/// `path` is relative to the project, with `/` between its parts.
pub fn is_named_like_a_secret(path: &str) -> bool {
    let path = path.to_lowercase();
    let mut parts = path.rsplit('/');
    // Editors keep a copy under the same name with a tilde.
    let name = parts.next().unwrap_or_default().trim_end_matches('~');
    let folders: Vec<&str> = parts.collect();
    if folders.iter().chain([&name]).any(|folder| FOLDERS.contains(folder)) {
        return true;
    }
    let pieces: Vec<&str> = name.split('.').collect();
    if pieces.iter().any(|piece| EXAMPLE_WORDS.contains(piece)) {
        return false;
    }
    if name.starts_with(".env") || FILES.contains(&name) || SSH_KEYS.iter().any(|key| name.starts_with(key)) {
        return true;
    }
    let extension = name.trim_start_matches('.').rsplit_once('.').map_or("", |(_, extension)| extension);
    if EXTENSIONS.contains(&extension) {
        return true;
    }
    if !DATA_EXTENSIONS.contains(&extension) && extension != "backup" {
        return false;
    }
    let letters = name.replace(['-', '_'], "");
    pieces[1..].iter().any(|piece| EXTENSIONS.contains(piece))
        || WORDS.iter().any(|word| letters.contains(word))
        || folders.iter().any(|folder| matches!(*folder, "secrets" | "credentials") || folder.starts_with(".env"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_the_code_that_handles_them() {
        let secrets = ".env .ENV.local app/.env.production .env~ prod.env .envrc server.key tls/cert.PEM id_rsa .ssh/config \
            .aws .npmrc credentials client_secret_1.json config/secrets.yml service-account.json api_key.txt \
            secrets/db terraform.tfstate.backup server.key.bak .pi/agent/auth.json";
        let others = ".env.example .env.local.sample secrets.example.yml src/secrets.rs credentials.ts keyboard.ts \
            src/env.ts Dockerfile package.json secrets/index.ts .gitignore app.key.ts";
        for path in secrets.split(' ') {
            assert!(is_named_like_a_secret(path), "{path}");
        }
        for path in others.split(' ') {
            assert!(!is_named_like_a_secret(path), "{path}");
        }
    }
}
