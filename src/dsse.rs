//! A signed payload in a DSSE envelope: <https://github.com/secure-systems-lab/dsse>, version 1.0.2.

use base64::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::tlog::{Signer, Verifier};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: Bytes,
    signatures: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    /// A hint that nothing vouches for.
    #[serde(skip_deserializing)]
    keyid: String,
    sig: Bytes,
}

impl Envelope {
    pub fn sign(payload_type: &str, payload: Vec<u8>, signer: &Signer) -> Self {
        let mut envelope = Self {
            payload_type: payload_type.to_owned(),
            payload: Bytes(payload),
            signatures: Vec::new(),
        };
        envelope.signatures.push(Signature {
            keyid: signer.verifier().name().to_owned(),
            sig: Bytes(signer.signature(&envelope.message()).into()),
        });
        envelope
    }

    /// The payload's type and the payload, if `key` has signed them.
    pub fn open(&self, key: &Verifier) -> Option<(&str, &[u8])> {
        let message = self.message();
        let holds = |it: &Signature| key.check(&message, &it.sig.0).is_ok();
        (self.signatures.iter().any(holds)).then_some((&self.payload_type, &self.payload.0))
    }

    /// What is signed. No checkpoint begins like this, so one key can sign both.
    fn message(&self) -> Vec<u8> {
        let (kind, payload) = (&self.payload_type, &self.payload.0);
        let head = format!("DSSEv1 {} {kind} {} ", kind.len(), payload.len());
        [head.as_bytes(), payload].concat()
    }
}

/// Written in base64. The protocol has a reader accept both alphabets.
struct Bytes(Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let text = text.trim_end_matches('=');
        let bytes =
            (BASE64_STANDARD_NO_PAD.decode(text)).or_else(|_| BASE64_URL_SAFE_NO_PAD.decode(text));
        (bytes.map(Self)).map_err(|_| de::Error::custom("a value is not base64"))
    }
}
