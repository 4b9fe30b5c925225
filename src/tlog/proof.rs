//! One record with its inclusion proof and checkpoint: <https://c2sp.org/tlog-proof>.

use std::fmt;
use std::str::FromStr;

use base64::prelude::*;

use super::tree::decode_hash;
use super::{
    Checkpoint, FormatError, Hash, SignedCheckpoint, Verifier, check_inclusion, decimal, leaf_hash,
    tidy_lines,
};

const HEADER: &str = "c2sp.org/tlog-proof@v1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// The leaf itself, carried in the `extra` line.
    pub record: Vec<u8>,
    pub index: u64,
    pub path: Vec<Hash>,
    pub checkpoint: SignedCheckpoint,
}

impl Proof {
    pub fn verify(&self, key: &Verifier) -> Result<&Checkpoint, FormatError> {
        let tree = self.checkpoint.verify(key)?;
        let leaf = leaf_hash(&self.record);
        check_inclusion(leaf, self.index, tree.size, &self.path, &tree.root)?;
        Ok(tree)
    }
}

impl FromStr for Proof {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        let malformed = FormatError::MalformedProof;
        let lines: Vec<_> = tidy_lines(text).collect();
        let (extra, index, rest) = match &lines[..] {
            [HEADER, extra, index, rest @ ..] => (extra, index, rest),
            [HEADER, ..] => return Err(malformed("it is cut short")),
            [other, ..] if other.starts_with("c2sp.org/tlog-proof@") => {
                return Err(FormatError::NewerProof);
            }
            _ => return Err(malformed("its first line is not c2sp.org/tlog-proof@v1")),
        };
        let path: Vec<_> = rest.iter().map_while(|line| decode_hash(line)).collect();
        Ok(Self {
            record: (extra.strip_prefix("extra "))
                .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
                .ok_or(malformed("it has no `extra` line that holds the record"))?,
            index: (index.strip_prefix("index ").and_then(decimal))
                .ok_or(malformed("it has no `index` line that holds a number"))?,
            checkpoint: SignedCheckpoint::from_lines(&rest[path.len()..])?,
            path,
        })
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extra = BASE64_STANDARD.encode(&self.record);
        writeln!(formatter, "{HEADER}\nextra {extra}\nindex {}", self.index)?;
        for hash in &self.path {
            writeln!(formatter, "{}", BASE64_STANDARD.encode(hash))?;
        }
        write!(formatter, "\n{}", self.checkpoint)
    }
}
