//! A tree's size and root as a signed note: <https://c2sp.org/tlog-checkpoint>.

use std::fmt;
use std::str::FromStr;

use base64::prelude::*;

use super::note::{SIGNATURE_PREFIX, SignatureLine};
use super::tree::decode_hash;
use super::{FormatError, Frontier, Hash, Signer, Verifier, decimal, tidy_lines};

/// Witnesses may add their own signatures; the note format asks for room for at least 16.
const MAX_SIGNATURES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub origin: String,
    pub size: u64,
    pub root: Hash,
}

/// A checkpoint as it was read. Nothing in it is trusted until [`verify`](Self::verify) passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignedCheckpoint {
    claim: Checkpoint,
    pub(super) text: String,
    pub(super) signatures: Vec<SignatureLine>,
}

impl SignedCheckpoint {
    /// Signs `tree`, with the key's name as the origin.
    pub fn sign(tree: &Frontier, signer: &Signer) -> Self {
        let claim = Checkpoint {
            origin: signer.verifier().name().to_owned(),
            size: tree.size(),
            root: tree.root(),
        };
        let root = BASE64_STANDARD.encode(claim.root);
        let text = format!("{}\n{}\n{root}\n", claim.origin, claim.size);
        Self {
            signatures: vec![signer.sign(&text)],
            claim,
            text,
        }
    }

    pub fn claim(&self) -> &Checkpoint {
        &self.claim
    }

    pub fn verify(&self, key: &Verifier) -> Result<&Checkpoint, FormatError> {
        (key.signatures_in(&self.signatures)?)
            .try_for_each(|it| key.check(self.text.as_bytes(), it))?;
        if self.claim.origin != key.name() {
            return Err(FormatError::NotSigned(key.to_string()));
        }
        Ok(&self.claim)
    }

    pub(super) fn from_lines(lines: &[&str]) -> Result<Self, FormatError> {
        let malformed = FormatError::MalformedCheckpoint;
        let is_text = |line: &&&str| !line.starts_with(SIGNATURE_PREFIX);
        let (text, signatures) = lines.split_at(lines.iter().take_while(is_text).count());
        let [origin, size, root, ..] = text else {
            return Err(malformed("it lacks an origin, a size or a root hash"));
        };
        if signatures.is_empty() {
            return Err(malformed(
                "no line starts with an em dash, so the signature is cut off or not in UTF-8",
            ));
        }
        if text.iter().any(|line| line.contains(|it| it < ' ')) {
            return Err(malformed("its text holds a control character"));
        }
        if signatures.len() > MAX_SIGNATURES {
            return Err(malformed("it has more than 100 signatures"));
        }
        Ok(Self {
            claim: Checkpoint {
                origin: (*origin).to_owned(),
                size: decimal(size).ok_or(malformed("its second line is not a size"))?,
                root: decode_hash(root).ok_or(malformed("its third line is not a hash"))?,
            },
            text: text.join("\n") + "\n",
            signatures: (signatures.iter().map(|line| SignatureLine::parse(line)))
                .collect::<Option<_>>()
                .ok_or(malformed("a signature line is malformed"))?,
        })
    }
}

impl FromStr for SignedCheckpoint {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        Self::from_lines(&tidy_lines(text).collect::<Vec<_>>())
    }
}

impl fmt::Display for SignedCheckpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}", self.text)?;
        (self.signatures.iter()).try_for_each(|line| line.fmt(formatter))
    }
}
