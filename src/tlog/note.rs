//! The keys and signature lines of <https://c2sp.org/signed-note>.

use std::fmt;
use std::str::FromStr;

use base64::prelude::*;
use ed25519_dalek::pkcs8::EncodePublicKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use serde::{Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use super::{FormatError, tidy};

/// The types of signature that a key may be for.
pub(super) const ED25519: u8 = 1;
pub(super) const ED25519_COSIGNATURE: u8 = 4;
pub(super) const ML_DSA_44_COSIGNATURE: u8 = 6;
pub(super) const SIGNATURE_PREFIX: &str = "\u{2014} ";

/// A ledger's key.
pub type Verifier = Key<VerifyingKey>;

/// A named public key, written `name+id+key`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key<Public> {
    name: String,
    pub(super) key: Public,
}

/// The last part of a written key: a byte for the type of signature, and the public key.
pub trait TypedKey: Sized {
    const MALFORMED: fn(&'static str) -> FormatError;

    fn encode(&self) -> Vec<u8>;

    /// The error says what the bytes are instead.
    fn decode(bytes: &[u8]) -> Result<Self, &'static str>;
}

impl TypedKey for VerifyingKey {
    const MALFORMED: fn(&'static str) -> FormatError = FormatError::MalformedKey;

    fn encode(&self) -> Vec<u8> {
        [&[ED25519], self.as_bytes().as_slice()].concat()
    }

    fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        let other = "its last part is not an Ed25519 key";
        match bytes {
            [ED25519, key @ ..] => Self::try_from(key).or(Err(other)),
            [ED25519_COSIGNATURE | ML_DSA_44_COSIGNATURE, ..] => Err("it is a witness's key"),
            _ => Err(other),
        }
    }
}

fn is_key_name(name: &str) -> bool {
    let is_barred = |it: char| it.is_whitespace() || it.is_control() || it == '+';
    !name.is_empty() && !name.contains(is_barred)
}

pub(super) fn is_signed_by(key: &VerifyingKey, message: &[u8], signature: &[u8]) -> bool {
    Signature::from_slice(signature).is_ok_and(|it| key.verify_strict(message, &it).is_ok())
}

impl Verifier {
    /// As a SubjectPublicKeyInfo, which has no name.
    pub fn pem(&self) -> String {
        (self.key.to_public_key_pem(LineEnding::LF)).expect("32 bytes can be encoded")
    }

    pub fn check(&self, message: &[u8], signature: &[u8]) -> Result<(), FormatError> {
        let holds = is_signed_by(&self.key, message, signature);
        holds.then_some(()).ok_or(FormatError::BadSignature)
    }
}

impl<Public: TypedKey> Key<Public> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn id(&self) -> [u8; 4] {
        let hash = Sha256::digest([self.name.as_bytes(), b"\n", &self.key.encode()].concat());
        [hash[0], hash[1], hash[2], hash[3]]
    }

    /// The key for a message. Of one that would fill the screen, only the name and id are given.
    fn in_brief(&self) -> String {
        match self.key.encode().len() {
            ..100 => self.to_string(),
            _ => format!("{}+{}", self.name, hex::encode(self.id())),
        }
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
        (ours.peek()).ok_or_else(|| FormatError::NotSigned(self.in_brief()))?;
        Ok(ours.map(|line| &line.id_and_signature[4..]))
    }
}

impl<Public: TypedKey> fmt::Display for Key<Public> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, key) = (self.id(), BASE64_STANDARD.encode(self.key.encode()));
        write!(formatter, "{}+{}+{key}", self.name, hex::encode(id))
    }
}

impl<Public: TypedKey> Serialize for Key<Public> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<Public: TypedKey> FromStr for Key<Public> {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        let malformed = Public::MALFORMED;
        let text = tidy(text);
        if text.starts_with("-----BEGIN") {
            return Err(malformed("it is in PEM, which lacks the name"));
        }
        let [name, id, key] = text.splitn(3, '+').collect::<Vec<_>>()[..] else {
            return Err(malformed("it does not have three parts"));
        };
        if !is_key_name(name) {
            return Err(malformed("its name is empty or holds a space"));
        }
        let key = Public::decode(&BASE64_STANDARD.decode(key).unwrap_or_default());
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
        (is_key_name(name) && id_and_signature.len() > 4).then(|| Self {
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
