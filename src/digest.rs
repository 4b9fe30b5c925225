//! Digests, and the keys that come from a ledger's secret. `docs/formats.md` fixes every label.

use std::fmt;
use std::io::{self, BufRead};
use std::str::FromStr;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::canonical::Value;

const SESSION_ID_LABEL: &str = "dsh-verification-receipt/session/v1\n";
const SESSION_KEY_LABEL: &str = "dsh-receipts/v1/session-key\n";
const TREE_KEY_LABEL: &str = "dsh-receipts/v1/tree-key\n";
const INDEX_KEY_LABEL: &str = "dsh-receipts/v1/index-key\n";
const SIGNING_KEY_LABEL: &str = "dsh-receipts/v1/signing-key\n";

/// How the values that the host shows us become digests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hashing {
    /// HMAC-SHA-256 under the session's key.
    #[default]
    Keyed,
    /// SHA-256, which anyone can test a guess against.
    Plain,
}

/// A digest, written `sha256:<hex>` or `hmac-sha256:<hex>`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest {
    keyed: bool,
    bytes: [u8; 32],
}

impl Digest {
    pub fn sha256(data: impl AsRef<[u8]>) -> Self {
        Self::from_sha256(Sha256::digest(data).into())
    }

    /// The length and SHA-256 of all that `reader` gives.
    pub fn of_reader(reader: impl io::Read) -> io::Result<(u64, Self)> {
        let mut reader = io::BufReader::with_capacity(1 << 16, reader);
        let (mut length, mut hasher) = (0, Sha256::new());
        while let block @ [_, ..] = reader.fill_buf()? {
            hasher.update(block);
            let taken = block.len();
            reader.consume(taken);
            length += taken as u64;
        }
        Ok((length, Self::from_sha256(hasher.finalize().into())))
    }

    pub fn from_sha256(bytes: [u8; 32]) -> Self {
        Self {
            keyed: false,
            bytes,
        }
    }

    /// The `sessionIdHash` of both files.
    pub fn of_session_id(id: &str) -> Self {
        Self::sha256([SESSION_ID_LABEL, id].concat())
    }

    pub fn hashing(&self) -> Hashing {
        if self.keyed {
            Hashing::Keyed
        } else {
            Hashing::Plain
        }
    }

    pub fn bytes(&self) -> &[u8; 32] {
        &self.bytes
    }

    /// Hands the written form to `use_text` as its prefix and digits, without allocating.
    #[inline]
    pub fn with_text<T>(&self, use_text: impl FnOnce(&str, &str) -> T) -> T {
        let prefix = if self.keyed {
            "hmac-sha256:"
        } else {
            "sha256:"
        };
        use_text(prefix, hex::Buffer::<32>::new().format(&self.bytes))
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected sha256: or hmac-sha256: and 64 lower-case hex digits")]
pub struct BadDigest;

impl FromStr for Digest {
    type Err = BadDigest;

    fn from_str(text: &str) -> Result<Self, BadDigest> {
        let unkeyed = text.strip_prefix("hmac-");
        let digits = (unkeyed.unwrap_or(text).strip_prefix("sha256:")).ok_or(BadDigest)?;
        let is_digit = |all, digit| all & matches!(digit, b'0'..=b'9' | b'a'..=b'f');
        let decoded = hex::decode_to_array(digits).ok();
        let bytes = (decoded.filter(|_| digits.bytes().fold(true, is_digit))).ok_or(BadDigest)?;
        Ok(Self {
            keyed: unkeyed.is_some(),
            bytes,
        })
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_text(|prefix, digits| write!(formatter, "{prefix}{digits}"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(self),
            false => (self.keyed, self.bytes).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let (keyed, bytes) = Deserialize::deserialize(deserializer)?;
            return Ok(Self { keyed, bytes });
        }
        (String::deserialize(deserializer)?.parse()).map_err(serde::de::Error::custom)
    }
}

/// The first 8 bytes of a digest, written as 16 hex digits. It serves where a record lists many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ShortDigest([u8; 8]);

impl From<Digest> for ShortDigest {
    fn from(digest: Digest) -> Self {
        Self(std::array::from_fn(|index| digest.bytes[index]))
    }
}

impl From<ShortDigest> for String {
    fn from(digest: ShortDigest) -> Self {
        hex::encode(digest.0)
    }
}

impl TryFrom<String> for ShortDigest {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::decode_to_array(text).map(Self)
    }
}

/// The kind of value under a keyed digest, so that equal values of different kinds look unrelated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    EventData,
    EventRun,
    /// Both `callIdHash` and `rootCallIdHash`, so that one can be matched to the other.
    CallId,
    Arguments,
    Outcome,
    Invocation,
    Tree,
    Files,
    /// One file of a tree: its mode, id and path.
    File,
    Path,
    WorkTree,
}

impl Label {
    fn line(self) -> &'static str {
        match self {
            Self::EventData => "dsh-receipts/v1/event-data\n",
            Self::EventRun => "dsh-receipts/v1/event-run\n",
            Self::CallId => "dsh-receipts/v1/call-id\n",
            Self::Arguments => "dsh-receipts/v1/arguments\n",
            Self::Outcome => "dsh-receipts/v1/outcome\n",
            Self::Invocation => "dsh-receipts/v1/invocation\n",
            Self::Tree => "dsh-receipts/v1/tree\n",
            Self::Files => "dsh-receipts/v1/files\n",
            Self::File => "dsh-receipts/v1/file\n",
            Self::Path => "dsh-receipts/v1/path\n",
            Self::WorkTree => "dsh-receipts/v1/work-tree\n",
        }
    }
}

fn hmac(key: &[u8; 32]) -> Hmac<Sha256> {
    Hmac::new_from_slice(key).expect("HMAC takes a key of any length")
}

/// The 32 random bytes from which all of a ledger's keys are derived.
#[derive(Clone)]
pub struct Secret(pub [u8; 32]);

impl Secret {
    /// The key of one session's digests, or of those made outside any session.
    pub fn session_key(&self, session_id_hash: Option<&Digest>) -> SessionKey {
        let session = session_id_hash.map(Digest::to_string).unwrap_or_default();
        SessionKey(self.derive(SESSION_KEY_LABEL, &session))
    }

    /// The Ed25519 seed of the key that signs checkpoints.
    pub fn signing_seed(&self) -> [u8; 32] {
        self.derive(SIGNING_KEY_LABEL, "")
    }

    /// What authenticates the content of an index file. `context` says whose it is.
    pub fn index_tag(&self, context: &str, content: &[u8]) -> [u8; 32] {
        let mac = hmac(&self.derive(INDEX_KEY_LABEL, context)).chain_update(content);
        mac.finalize().into_bytes().into()
    }

    fn derive(&self, label: &str, context: &str) -> [u8; 32] {
        let mac = hmac(&self.0).chain_update(label).chain_update(context);
        mac.finalize().into_bytes().into()
    }
}

/// One session's digest key, written as 64 hex digits. It opens no other session.
#[derive(Clone, PartialEq, Eq)]
pub struct SessionKey([u8; 32]);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a session key is 64 hex digits, as `dsh-receipts key --session` prints it")]
pub struct BadSessionKey;

impl FromStr for SessionKey {
    type Err = BadSessionKey;

    fn from_str(text: &str) -> Result<Self, BadSessionKey> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| BadSessionKey)?;
        Ok(Self(bytes))
    }
}

impl fmt::Display for SessionKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

/// Makes the content digests of one session.
#[derive(Clone)]
pub enum Digester {
    Plain,
    Keyed(SessionKey),
}

impl Digester {
    /// Keyed under `secret` where there is one, plain otherwise.
    pub fn for_session(secret: Option<&Secret>, session_id_hash: Option<&Digest>) -> Self {
        secret.map_or(Self::Plain, |secret| {
            Self::Keyed(secret.session_key(session_id_hash))
        })
    }

    /// For what all sessions must agree on: the digests of code.
    pub fn for_trees(secret: Option<&Secret>) -> Self {
        secret.map_or(Self::Plain, |secret| {
            Self::Keyed(SessionKey(secret.derive(TREE_KEY_LABEL, "")))
        })
    }

    pub fn digest(&self, label: Label, value: Value<'_>) -> Digest {
        if value.is_canonical() {
            self.digest_canonical(label, value.source())
        } else {
            self.digest_canonical(label, &value.canonical())
        }
    }

    /// Puts an unkeyed digest by which checks are matched under this key.
    pub fn conceal(&self, identity: Digest) -> Digest {
        self.digest_canonical(Label::Invocation, &format!("\"{identity}\""))
    }

    /// The digest of a text that is canonical JSON already.
    pub fn digest_canonical(&self, label: Label, canonical: &str) -> Digest {
        let mut hasher = self.begin(label);
        hasher.update(canonical);
        hasher.finish()
    }

    fn begin(&self, label: Label) -> Hasher {
        match self {
            Self::Plain => Hasher::Plain(Sha256::new()),
            Self::Keyed(key) => Hasher::Keyed(hmac(&key.0).chain_update(label.line())),
        }
    }
}

enum Hasher {
    Plain(Sha256),
    Keyed(Hmac<Sha256>),
}

impl Hasher {
    fn update(&mut self, text: &str) {
        match self {
            Self::Plain(hasher) => hasher.update(text),
            Self::Keyed(mac) => mac.update(text.as_bytes()),
        }
    }

    fn finish(self) -> Digest {
        match self {
            Self::Plain(hasher) => Digest::from_sha256(hasher.finalize().into()),
            Self::Keyed(mac) => Digest {
                keyed: true,
                bytes: mac.finalize().into_bytes().into(),
            },
        }
    }
}

/// The `eventsHash` of a run of events: the digest of the array of their `{data, seq, time}`.
pub struct RunDigest {
    hasher: Hasher,
    is_empty: bool,
}

impl RunDigest {
    pub fn new(digester: &Digester) -> Self {
        let mut hasher = digester.begin(Label::EventRun);
        hasher.update("[");
        Self {
            hasher,
            is_empty: true,
        }
    }

    /// Adds the next event. `data` is canonical JSON.
    pub fn push(&mut self, data: &str, seq: u64, time: i64) {
        let opening = if self.is_empty { "{" } else { ",{" };
        self.is_empty = false;
        let (mut seq_digits, mut time_digits) = (itoa::Buffer::new(), itoa::Buffer::new());
        let (seq, time) = (seq_digits.format(seq), time_digits.format(time));
        for part in [
            opening,
            "\"data\":",
            data,
            ",\"seq\":",
            seq,
            ",\"time\":",
            time,
            "}",
        ] {
            self.hasher.update(part);
        }
    }

    pub fn finish(mut self) -> Digest {
        self.hasher.update("]");
        self.hasher.finish()
    }
}
