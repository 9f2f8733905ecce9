//! Trusts the certificates that Node would: Mozilla's roots, built in; the system's, where Node is told to use them;
//! and those in `NODE_EXTRA_CA_CERTS`.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

/// Its clones share one cache of TLS sessions.
pub static TLS: LazyLock<ClientConfig> = LazyLock::new(|| {
    let provider = aws_lc_rs::default_provider();
    let verifier = Verifier { algorithms: provider.signature_verification_algorithms };
    ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .expect("AWS-LC supports the default TLS versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth()
});

/// Read at the first handshake, so plain HTTP never waits for a file.
static TRUSTED: LazyLock<Trusted> = LazyLock::new(Trusted::load);

struct Trusted {
    roots: RootCertStore,
    /// Those that the user or the system added.
    added: Vec<CertificateDer<'static>>,
}

impl Trusted {
    fn load() -> Self {
        let store = Store::of_this_process();
        let mut added = Vec::new();
        if let Some(path) = std::env::var_os("NODE_EXTRA_CA_CERTS")
            && let Ok(certificates) = CertificateDer::pem_file_iter(path)
        {
            added.extend(certificates.map_while(Result::ok));
        }
        if store != Store::BuiltIn {
            added.extend(rustls_native_certs::load_native_certs().certs);
        }
        let mut roots = RootCertStore::empty();
        if store != Store::System {
            roots.roots.extend_from_slice(webpki_roots::TLS_SERVER_ROOTS);
        }
        roots.add_parsable_certificates(added.iter().cloned());
        Self { roots, added }
    }

    fn has_self_signed(&self, certificate: &CertificateDer) -> bool {
        let is_own_issuer = webpki::EndEntityCert::try_from(certificate).is_ok_and(|it| it.issuer() == it.subject());
        is_own_issuer && self.added.contains(certificate)
    }
}

/// Where the roots come from. `SSL_CERT_FILE` and `SSL_CERT_DIR` only say where the system's are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Store {
    BuiltIn,
    System,
    Both,
}

impl Store {
    fn of_this_process() -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let options = variable("NODE_OPTIONS");
        let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
        // What follows the script's name is the script's own.
        let flags = arguments.take_while(|argument| argument.starts_with('-'));
        Self::chosen(&variable("NODE_USE_SYSTEM_CA"), options.split_whitespace().map(String::from).chain(flags))
    }

    fn chosen(use_system_ca: &str, flags: impl Iterator<Item = String>) -> Self {
        let mut store = if use_system_ca == "1" { Self::Both } else { Self::BuiltIn };
        for flag in flags {
            match flag.as_str() {
                "--use-openssl-ca" => return Self::System,
                "--use-system-ca" => store = Self::Both,
                "--no-use-system-ca" => store = Self::BuiltIn,
                _ => {}
            }
        }
        store
    }
}

/// rustls's own checks, with one exception. `openssl req -x509` marks a self-signed certificate as an authority,
/// and rustls refuses an authority as a server's own certificate even when it is trusted.
#[derive(Debug)]
struct Verifier {
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        let algorithms = self.algorithms.all;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &TRUSTED.roots, intermediates, now, algorithms) {
            Ok(()) => {}
            // The dates are checked before this error can arise, so an expired certificate does not get here.
            Err(error) if is_authority_as_server(&error) => {
                if !TRUSTED.has_self_signed(certificate) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
            }
            Err(error) => return Err(error),
        }
        verify_server_name(&parsed, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn is_authority_as_server(error: &Error) -> bool {
    let Error::InvalidCertificate(CertificateError::Other(other)) = error else { return false };
    other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_systems_roots_are_used_only_where_node_is_told_to() {
        for (variable, flags, expected) in [
            ("", "", Store::BuiltIn),
            ("true", "", Store::BuiltIn),
            ("1", "--max-old-space-size=4096", Store::Both),
            ("", "--use-system-ca", Store::Both),
            ("1", "--no-use-system-ca", Store::BuiltIn),
            ("", "--use-openssl-ca", Store::System),
        ] {
            assert_eq!(Store::chosen(variable, flags.split(' ').map(String::from)), expected, "{variable} {flags}");
        }
    }
}
