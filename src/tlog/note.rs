//! Ed25519 keys and signature lines of <https://c2sp.org/signed-note>.

use std::fmt;
use std::str::FromStr;

use base64::prelude::*;
use ed25519_dalek::pkcs8::EncodePublicKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use serde::{Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use super::FormatError;

/// The types of signature that a key may be for.
const ED25519: u8 = 1;
const ED25519_COSIGNATURE: u8 = 4;
const ML_DSA_COSIGNATURE: u8 = 6;
pub(super) const SIGNATURE_PREFIX: &str = "\u{2014} ";

/// A ledger's key.
pub type Verifier = Key<ED25519>;
pub type WitnessKey = Key<ED25519_COSIGNATURE>;

/// A named public key, written `name+id+key`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key<const TYPE: u8> {
    name: String,
    key: VerifyingKey,
}

impl<const TYPE: u8> Key<TYPE> {
    pub fn name(&self) -> &str {
        &self.name
    }

    fn typed_key(&self) -> Vec<u8> {
        [&[TYPE], self.key.as_bytes().as_slice()].concat()
    }

    pub fn id(&self) -> [u8; 4] {
        let hash = Sha256::digest([self.name.as_bytes(), b"\n", &self.typed_key()].concat());
        [hash[0], hash[1], hash[2], hash[3]]
    }

    /// As a SubjectPublicKeyInfo, which has no name.
    pub fn pem(&self) -> String {
        (self.key.to_public_key_pem(LineEnding::LF)).expect("32 bytes can be encoded")
    }

    pub fn check(&self, message: &[u8], signature: &[u8]) -> Result<(), FormatError> {
        (Signature::from_slice(signature).and_then(|it| self.key.verify_strict(message, &it)))
            .map_err(|_| FormatError::BadSignature)
    }

    pub(super) fn is_named_in(&self, line: &SignatureLine) -> bool {
        line.name == self.name && line.id_and_signature.starts_with(&self.id())
    }

    /// Those of the lines that name this key. There must be one, and each has to hold.
    pub(super) fn signatures_in<'a>(
        &self,
        lines: &'a [SignatureLine],
    ) -> Result<impl Iterator<Item = &'a [u8]>, FormatError> {
        let mut ours = lines.iter().filter(|it| self.is_named_in(it)).peekable();
        (ours.peek()).ok_or_else(|| FormatError::NotSigned(self.to_string()))?;
        Ok(ours.map(|line| &line.id_and_signature[4..]))
    }
}

impl<const TYPE: u8> fmt::Display for Key<TYPE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, key) = (self.id(), BASE64_STANDARD.encode(self.typed_key()));
        write!(formatter, "{}+{}+{key}", self.name, hex::encode(id))
    }
}

impl<const TYPE: u8> Serialize for Key<TYPE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<const TYPE: u8> FromStr for Key<TYPE> {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        let malformed = match TYPE {
            ED25519 => FormatError::MalformedKey,
            _ => FormatError::MalformedWitnessKey,
        };
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.starts_with("-----BEGIN") {
            return Err(malformed("it is in PEM, which lacks the name"));
        }
        let [name, id, key] = text.splitn(3, '+').collect::<Vec<_>>()[..] else {
            return Err(malformed("it does not have three parts"));
        };
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(malformed("its name is empty or holds a space"));
        }
        let other = "its last part is not an Ed25519 key";
        let key = match &BASE64_STANDARD.decode(key).unwrap_or_default()[..] {
            [kind, key @ ..] if *kind == TYPE => VerifyingKey::try_from(key).or(Err(other)),
            [ED25519, ..] => Err("it is a key for checkpoints, as a ledger has"),
            [ED25519_COSIGNATURE, ..] => Err("it is a witness's key"),
            [ML_DSA_COSIGNATURE, ..] => Err("it is an ML-DSA key, and only Ed25519 is supported"),
            _ => Err(other),
        };
        let verifier = Self {
            name: name.to_owned(),
            key: key.map_err(malformed)?,
        };
        if hex::encode(verifier.id()) != id {
            return Err(malformed("its id does not fit its name and key"));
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

    pub fn signature(&self, message: &[u8]) -> [u8; 64] {
        self.key.sign(message).to_bytes()
    }

    pub(super) fn sign(&self, text: &str) -> SignatureLine {
        let signature = self.signature(text.as_bytes());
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
