//! The HTTP client. It keeps no connection between calls, so nothing outlives one.

use std::sync::{Arc, OnceLock};

use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

const MAX_REDIRECTS: usize = 5;

pub fn client(url: &Url) -> reqwest::Result<Client> {
    static WITH_ROOTS: OnceLock<ClientConfig> = OnceLock::new();
    let tls = match url.scheme() {
        "https" => WITH_ROOTS.get_or_init(|| tls(true)).clone(),
        _ => tls(false),
    };
    let origin = url.origin();
    let same_origin =
        Policy::custom(move |hop| match hop.url().origin() == origin && hop.previous().len() <= MAX_REDIRECTS {
            true => hop.follow(),
            false => hop.stop(),
        });
    Client::builder().tls_backend_preconfigured(tls).redirect(same_origin).pool_max_idle_per_host(0).build()
}

/// Trusts what Node trusts: Mozilla's roots, built in, and those in `NODE_EXTRA_CA_CERTS`.
fn tls(with_extra_roots: bool) -> ClientConfig {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(path) = std::env::var_os("NODE_EXTRA_CA_CERTS").filter(|_| with_extra_roots) {
        roots
            .add_parsable_certificates(CertificateDer::pem_file_iter(path).into_iter().flatten().map_while(Result::ok));
    }
    ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("AWS-LC supports the default TLS versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}
