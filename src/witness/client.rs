//! The `add-checkpoint` call of <https://c2sp.org/tlog-witness>. No other code uses the network.

use std::io::Read;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::*;
use ureq::Agent;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::proxy;
use crate::tlog::{Hash, SignedCheckpoint};

const CALL: &str = "add-checkpoint";
/// Room for twenty of the longest cosignatures, those of ML-DSA.
const MAX_REPLY_BYTES: u64 = 64 << 10;

/// Where the call goes. It is read from a witness's submission prefix.
#[derive(Clone)]
pub struct Endpoint(Uri);

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = "expected a URL that begins with https:// or http://";
        let parse = |text: &str| Uri::from_str(text).map_err(|why| format!("{why}; {expected}"));
        let url = parse(text.trim())?;
        let (Some(scheme @ ("https" | "http")), Some(server)) = (url.scheme_str(), url.authority())
        else {
            return Err(expected.into());
        };
        if server.port().is_none() && !server.as_str().ends_with(server.host()) {
            return Err("the port is not a number up to 65535".into());
        }
        let path = url.path().trim_end_matches('/');
        let prefix = path.strip_suffix(&format!("/{CALL}")).unwrap_or(path);
        let query = url.query().map(|it| format!("?{it}")).unwrap_or_default();
        parse(&format!("{scheme}://{server}{prefix}/{CALL}{query}")).map(Self)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NoReply {
    #[error("the witness did not answer within {} s", .0.as_secs())]
    Late(Duration),
    #[error("the witness's answer is longer than 64 KiB")]
    TooLong,
    #[error("cannot reach the witness: {0}")]
    Failed(String),
}

pub struct Reply {
    pub status: StatusCode,
    pub text: String,
}

pub struct Client {
    http: Agent,
    endpoint: Endpoint,
    /// For all its calls together.
    limit: Duration,
    spent: Duration,
}

impl Client {
    pub fn new(endpoint: Endpoint, limit: Duration) -> Result<Self, NoReply> {
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, but a checkpoint is no secret"
        )]
        let ciphers = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(ciphers);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy::for_url(&endpoint.0).map_err(NoReply::Failed)?)
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(env!("CARGO_PKG_NAME"));
        Ok(Self {
            http: config.build().new_agent(),
            endpoint,
            limit,
            spent: Duration::ZERO,
        })
    }

    /// `proof` leads from the first `old` records to `note`.
    pub fn add_checkpoint(
        &mut self,
        old: u64,
        proof: &[Hash],
        note: &SignedCheckpoint,
    ) -> Result<Reply, NoReply> {
        let lines = String::from_iter(proof.iter().map(|it| BASE64_STANDARD.encode(it) + "\n"));
        let began = Instant::now();
        let reply = self.post(format!("old {old}\n{lines}\n{note}"));
        self.spent += began.elapsed();
        let (status, bytes) = reply.map_err(|error| match error {
            ureq::Error::Timeout(_) => NoReply::Late(self.limit),
            ureq::Error::Io(cause) => NoReply::Failed(cause.to_string()),
            other => NoReply::Failed(other.to_string()),
        })?;
        if bytes.len() as u64 > MAX_REPLY_BYTES {
            return Err(NoReply::TooLong);
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Reply { status, text })
    }

    /// Reads one byte more of the answer than is allowed.
    fn post(&self, body: String) -> Result<(StatusCode, Vec<u8>), ureq::Error> {
        let time_left = self.limit.saturating_sub(self.spent);
        let request = self.http.post(&self.endpoint.0).config();
        let mut response = request.timeout_global(Some(time_left)).build().send(body)?;
        let (status, mut bytes) = (response.status(), Vec::new());
        let mut answer = response.body_mut().as_reader().take(MAX_REPLY_BYTES + 1);
        answer.read_to_end(&mut bytes)?;
        Ok((status, bytes))
    }
}
