//! Names that people and programs give to files that are nothing but secrets. All are in lower case.

const FOLDERS: [&str; 8] = [".aws", ".azure", ".gnupg", ".kube", ".password-store", ".secrets", ".ssh", ".terraform"];
/// In one of these, data is secret and code is not.
const DATA_FOLDERS: [&str; 4] = ["secrets", "credentials", ".envs", ".env"];
const TRANSLATION_FOLDERS: [&str; 7] = ["i18n", "l10n", "lang", "locale", "locales", "messages", "translations"];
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
/// Common names, each with the folder in which it holds logins.
const FILES_IN_FOLDERS: [(&str, &str); 3] =
    [(".docker", "config.json"), ("gh", "hosts.yml"), ("rclone", "rclone.conf")];
const EXTENSIONS: [&str; 15] = [
    "env", "gpg", "jks", "kdbx", "key", "keystore", "keytab", "ovpn", "p12", "p8", "pem", "pfx", "ppk", "tfstate",
    "tfvars",
];
const SSH_KEYS: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
/// Data whose name ends in one of these holds secrets. Source code with such a name only handles them.
const LAST_WORDS: [&str; 6] = ["apikey", "credential", "password", "passwd", "privatekey", "secret"];
const FIRST_WORDS: [&str; 3] = ["client_secret", "credentials", "secrets"];
/// Cloud providers hand out keys as JSON under these names. As YAML they are Kubernetes objects.
const JSON_WORDS: [&str; 2] = ["serviceaccount", "adminsdk"];
const DATA_EXTENSIONS: [&str; 14] =
    ["", "backup", "bak", "cfg", "conf", "csv", "db", "ini", "json", "properties", "toml", "txt", "yaml", "yml"];
const EXAMPLE_WORDS: [&str; 4] = ["dist", "example", "sample", "template"];
/// A package that is called `secrets` has these too.
const PACKAGE_FILES: [&str; 10] =
    ["build", "cargo", "cmakelists", "dockerfile", "license", "makefile", "package", "pyproject", "readme", "tsconfig"];

/// What the folders around a file say about it.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub is_all_secret: bool,
    is_data_secret: bool,
    is_translation: bool,
    folder: String,
}

impl Surroundings {
    /// Those inside a folder of this one. What a repository lies in says little about its files.
    pub fn enter(&self, folder: &str, is_repository: bool) -> Self {
        let folder = folder.to_lowercase();
        Self {
            is_all_secret: self.is_all_secret || FOLDERS.contains(&folder.as_str()),
            is_data_secret: self.is_data_secret && !is_repository || DATA_FOLDERS.contains(&folder.as_str()),
            is_translation: self.is_translation && !is_repository || TRANSLATION_FOLDERS.contains(&folder.as_str()),
            folder,
        }
    }
}

pub fn is_file_of_secrets(name: &str, around: &Surroundings) -> bool {
    let name = name.to_lowercase();
    // Editors keep a copy under the same name with a tilde.
    let name = name.trim_end_matches('~');
    let extension = name.trim_start_matches('.').rsplit_once('.').map_or("", |(_, extension)| extension);
    if around.is_all_secret {
        return true;
    }
    if name.starts_with(".env") || EXTENSIONS.contains(&extension) {
        return !name.split('.').any(|piece| EXAMPLE_WORDS.contains(&piece));
    }
    if around.is_translation && ["json", "yaml", "yml", "properties"].contains(&extension) && !around.is_data_secret {
        return false;
    }
    FILES.contains(&name)
        || FILES_IN_FOLDERS.contains(&(&around.folder, name))
        || SSH_KEYS.iter().any(|key| name.starts_with(key))
        || DATA_EXTENSIONS.contains(&extension) && is_secret_data(name, extension, around)
}

fn is_secret_data(name: &str, extension: &str, around: &Surroundings) -> bool {
    let is_named_so = |piece: &str| {
        let letters: String = piece.chars().filter(|c| c.is_alphabetic()).collect();
        LAST_WORDS.iter().any(|word| letters.trim_end_matches('s').ends_with(word))
            || FIRST_WORDS.iter().any(|word| piece.starts_with(word))
            || extension == "json" && JSON_WORDS.iter().any(|word| letters.contains(word))
    };
    let is_a_copy = name.split('.').skip(1).any(|piece| EXTENSIONS.contains(&piece));
    let stem = name.split('.').next().unwrap_or_default();
    !name.split('.').any(|piece| EXAMPLE_WORDS.contains(&piece))
        && !PACKAGE_FILES.contains(&stem)
        && (around.is_data_secret || is_a_copy || name.split('.').any(is_named_so))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_secret(path: &str) -> bool {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        is_file_of_secrets(name, &folders.split('/').fold(Surroundings::default(), |all, one| all.enter(one, false)))
    }

    #[test]
    fn secrets_are_told_from_the_code_that_handles_them() {
        let secrets = ".env .ENV.local app/.env.production .env~ prod.env .envrc server.key tls/cert.PEM id_rsa \
            .ssh/config .npmrc credentials client_secret_1-a.apps.json config/secrets.yml service-account.json \
            api_key.txt secrets/db secrets/prod/a.yaml terraform.tfstate.backup server.key.bak .pi/agent/auth.json \
            .docker/config.json k8s/db-secret.yaml secrets-prod.yml locales/.env";
        let others = ".env.example .env.local.sample secrets.example.yml src/secrets.rs credentials.ts keyboard.ts \
            src/env.ts Dockerfile package.json secrets/index.ts .gitignore app.key.ts locales/en/auth.json \
            templates/serviceaccount.yaml .docker/Dockerfile crates/secrets/Cargo.toml docs/guide.asc \
            password-policy.yaml workflows/secret-scan.yml";
        for path in secrets.split(' ') {
            assert!(is_secret(path), "{path}");
        }
        for path in others.split(' ') {
            assert!(!is_secret(path), "{path}");
        }
    }
}
