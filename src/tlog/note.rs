//! Ed25519 keys and signature lines of <https://c2sp.org/signed-note>.

use std::fmt;
use std::str::FromStr;

use base64::prelude::*;
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use sha2::{Digest as _, Sha256};

use super::FormatError;

const ED25519: u8 = 1;
pub(super) const SIGNATURE_PREFIX: &str = "\u{2014} ";

/// A named public key, written `name+id+key`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verifier {
    name: String,
    key: VerifyingKey,
}

impl Verifier {
    pub fn name(&self) -> &str {
        &self.name
    }

    fn typed_key(&self) -> Vec<u8> {
        [&[ED25519], self.key.as_bytes().as_slice()].concat()
    }

    fn id(&self) -> [u8; 4] {
        let hash = Sha256::digest([self.name.as_bytes(), b"\n", &self.typed_key()].concat());
        [hash[0], hash[1], hash[2], hash[3]]
    }

    /// Requires a signature by this key, and that each of its signatures holds. Others are ignored.
    pub(super) fn verify(&self, text: &str, lines: &[SignatureLine]) -> Result<(), FormatError> {
        let id = self.id();
        let mut ours = (lines.iter().filter(|line| line.name == self.name))
            .filter_map(|line| line.id_and_signature.strip_prefix(&id))
            .peekable();
        if ours.peek().is_none() {
            return Err(FormatError::NotSigned(self.to_string()));
        }
        ours.try_for_each(|bytes| {
            (self.key).verify_strict(text.as_bytes(), &Signature::from_slice(bytes)?)
        })
        .map_err(|_| FormatError::BadSignature)
    }
}

impl fmt::Display for Verifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, key) = (self.id(), BASE64_STANDARD.encode(self.typed_key()));
        write!(formatter, "{}+{}+{key}", self.name, hex::encode(id))
    }
}

impl FromStr for Verifier {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let [name, id, key] = text.splitn(3, '+').collect::<Vec<_>>()[..] else {
            return Err(FormatError::MalformedKey("it does not have three parts"));
        };
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(FormatError::MalformedKey(
                "its name is empty or holds a space",
            ));
        }
        let key = (BASE64_STANDARD.decode(key).ok())
            .and_then(|bytes| VerifyingKey::try_from(bytes.strip_prefix(&[ED25519])?).ok())
            .ok_or(FormatError::MalformedKey(
                "its last part is not an Ed25519 key",
            ))?;
        let verifier = Self {
            name: name.to_owned(),
            key,
        };
        if hex::encode(verifier.id()) != id {
            return Err(FormatError::MalformedKey(
                "its id does not fit its name and key",
            ));
        }
        Ok(verifier)
    }
}

#[derive(Clone)]
pub struct Signer {
    key: SigningKey,
    verifier: Verifier,
}

impl Signer {
    pub fn new(name: String, seed: &[u8; 32]) -> Self {
        let key = SigningKey::from_bytes(seed);
        let verifier = Verifier {
            name,
            key: key.verifying_key(),
        };
        Self { key, verifier }
    }

    pub fn verifier(&self) -> &Verifier {
        &self.verifier
    }

    pub(super) fn sign(&self, text: &str) -> SignatureLine {
        let signature = self.key.sign(text.as_bytes()).to_bytes();
        SignatureLine {
            name: self.verifier.name.clone(),
            id_and_signature: [self.verifier.id().as_slice(), &signature].concat(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SignatureLine {
    name: String,
    id_and_signature: Vec<u8>,
}

impl SignatureLine {
    pub fn parse(line: &str) -> Option<Self> {
        let (name, encoded) = line.strip_prefix(SIGNATURE_PREFIX)?.split_once(' ')?;
        let id_and_signature = BASE64_STANDARD.decode(encoded).ok()?;
        (id_and_signature.len() > 4).then(|| Self {
            name: name.to_owned(),
            id_and_signature,
        })
    }
}

impl fmt::Display for SignatureLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let encoded = BASE64_STANDARD.encode(&self.id_and_signature);
        writeln!(formatter, "{SIGNATURE_PREFIX}{} {encoded}", self.name)
    }
}
