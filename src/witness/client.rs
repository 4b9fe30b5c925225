//! The `add-checkpoint` call of <https://c2sp.org/tlog-witness>. No other code uses the network.

use std::error::Error;
use std::io::{self, Read};
use std::iter;
use std::mem::ManuallyDrop;
use std::str::FromStr;
use std::time::{Duration, Instant};

use base64::prelude::*;
use reqwest::{StatusCode, Url, blocking, redirect};

use crate::tlog::{Hash, SignedCheckpoint};

const CALL: &str = "add-checkpoint";
/// Room for twenty of the longest cosignatures, those of ML-DSA.
const MAX_REPLY_BYTES: u64 = 64 << 10;

/// Where the call goes. It is read from a witness's submission prefix.
#[derive(Clone)]
pub struct Endpoint(Url);

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = "expected a URL that begins with https:// or http://";
        let mut url = Url::parse(text).map_err(|why| format!("{why}; {expected}"))?;
        if !matches!(url.scheme(), "https" | "http") {
            return Err(expected.into());
        }
        let path = url.path().trim_end_matches('/');
        let prefix = path.strip_suffix(&format!("/{CALL}")).unwrap_or(path);
        url.set_path(&format!("{prefix}/{CALL}"));
        Ok(Self(url))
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
    /// Dropping it would wait for a name lookup that hangs, past the time limit.
    http: ManuallyDrop<blocking::Client>,
    endpoint: Endpoint,
    /// For all its calls together.
    limit: Duration,
    spent: Duration,
}

impl Client {
    pub fn new(endpoint: Endpoint, limit: Duration) -> Result<Self, NoReply> {
        let mut builder = blocking::Client::builder()
            .redirect(redirect::Policy::none())
            .user_agent(env!("CARGO_PKG_NAME"));
        if endpoint.0.scheme() == "http" {
            // A machine without root certificates can still reach this one.
            builder = builder.tls_certs_only([]);
        }
        Ok(Self {
            http: ManuallyDrop::new(builder.build().map_err(|it| failed(&it))?),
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
        reply.map_err(|error| match self.spent >= self.limit {
            true => NoReply::Late(self.limit),
            false => error,
        })
    }

    fn post(&self, body: String) -> Result<Reply, NoReply> {
        let request = self.http.post(self.endpoint.0.clone()).body(body);
        let response = (request
            .timeout(self.limit.saturating_sub(self.spent))
            .send())
        .map_err(|it| failed(&it.without_url()))?;
        let (status, mut bytes) = (response.status(), Vec::new());
        (response.take(MAX_REPLY_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|it: io::Error| failed(&it))?;
        if bytes.len() as u64 > MAX_REPLY_BYTES {
            return Err(NoReply::TooLong);
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Reply { status, text })
    }
}

/// The outermost error only says that a request failed.
fn failed(error: &(dyn Error + 'static)) -> NoReply {
    let causes = iter::successors(error.source().or(Some(error)), |&it| it.source());
    NoReply::Failed(Vec::from_iter(causes.map(ToString::to_string)).join(": "))
}
