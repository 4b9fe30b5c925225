//! A witness's word on a checkpoint: <https://c2sp.org/tlog-cosignature>.

use ed25519_dalek::VerifyingKey;
use ml_dsa::{MlDsa44, Signature};

use super::note::{
    ED25519, ED25519_COSIGNATURE, Key, ML_DSA_44_COSIGNATURE, SignatureLine, TypedKey, is_signed_by,
};
use super::{FormatError, SignedCheckpoint};

/// The last second of the year 9998. A later time could not be shown.
const MAX_SECONDS: u64 = 253_370_764_799;
const ML_DSA_44_KEY_BYTES: usize = 1312;

pub type WitnessKey = Key<Cosigner>;

/// A witness's public key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cosigner {
    Ed25519(VerifyingKey),
    MlDsa44(Box<[u8; ML_DSA_44_KEY_BYTES]>),
}

impl TypedKey for Cosigner {
    const MALFORMED: fn(&'static str) -> FormatError = FormatError::MalformedWitnessKey;

    fn encode(&self) -> Vec<u8> {
        match self {
            Self::Ed25519(key) => [&[ED25519_COSIGNATURE], key.as_bytes().as_slice()].concat(),
            Self::MlDsa44(key) => [&[ML_DSA_44_COSIGNATURE], key.as_slice()].concat(),
        }
    }

    fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        let key = match bytes {
            [ED25519, ..] => return Err("it is a key for checkpoints, as a ledger has"),
            [ED25519_COSIGNATURE, key @ ..] => key.try_into().ok().map(Self::Ed25519),
            [ML_DSA_44_COSIGNATURE, key @ ..] => key.to_vec().try_into().ok().map(Self::MlDsa44),
            _ => None,
        };
        key.ok_or("its last part is not an Ed25519 or ML-DSA-44 key")
    }
}

/// Pure ML-DSA of FIPS 204, with an empty context.
fn is_ml_dsa_signed_by(key: &[u8; ML_DSA_44_KEY_BYTES], message: &[u8], signature: &[u8]) -> bool {
    let key = ml_dsa::VerifyingKey::<MlDsa44>::decode(&(*key).into());
    Signature::try_from(signature).is_ok_and(|it| key.verify_with_context(message, &[], &it))
}

impl SignedCheckpoint {
    fn is_cosigned_by(&self, witness: &WitnessKey, seconds: u64, signature: &[u8]) -> bool {
        match &witness.key {
            Cosigner::Ed25519(key) => {
                let message = format!("cosignature/v1\ntime {seconds}\n{}", self.text);
                is_signed_by(key, message.as_bytes(), signature)
            }
            Cosigner::MlDsa44(key) => (self.as_subtree(witness.name(), seconds))
                .is_some_and(|message| is_ml_dsa_signed_by(key, &message, signature)),
        }
    }

    /// What an ML-DSA witness signs: the tree as the subtree that starts at 0. `None` if the witness's
    /// name or the origin is too long for the one byte that gives its length.
    fn as_subtree(&self, witness_name: &str, seconds: u64) -> Option<Vec<u8>> {
        let (tree, start) = (self.claim(), 0_u64);
        let parts: [&[u8]; 9] = [
            b"subtree/v1\n\0",
            &[u8::try_from(witness_name.len()).ok()?],
            witness_name.as_bytes(),
            &seconds.to_be_bytes(),
            &[u8::try_from(tree.origin.len()).ok()?],
            tree.origin.as_bytes(),
            &start.to_be_bytes(),
            &tree.size.to_be_bytes(),
            &tree.root,
        ];
        Some(parts.concat())
    }

    /// Whether a signature line names this key. That line may be false.
    pub fn names(&self, witness: &WitnessKey) -> bool {
        self.signatures.iter().any(|it| witness.is_named_in(it))
    }

    /// When this witness cosigned it, in epoch milliseconds by the witness's clock.
    pub fn cosigned_at(&self, witness: &WitnessKey) -> Result<i64, FormatError> {
        let check = |bytes: &[u8]| {
            let (time, signature) = bytes.split_first_chunk().ok_or(FormatError::BadSignature)?;
            let seconds = u64::from_be_bytes(*time);
            if !self.is_cosigned_by(witness, seconds, signature) {
                return Err(FormatError::BadSignature);
            }
            match seconds {
                1..=MAX_SECONDS => Ok(seconds as i64 * 1000),
                _ => Err(FormatError::BadTime),
            }
        };
        let mut times = witness.signatures_in(&self.signatures)?.map(check);
        times.try_fold(0, |last, it| Ok(last.max(it?)))
    }

    /// This checkpoint with the first signature line in `text` that names the witness's key.
    pub fn with_line_of(&self, witness: &WitnessKey, text: &str) -> Self {
        let lines = text.lines().filter_map(SignatureLine::parse);
        let mut note = self.clone();
        note.signatures.retain(|it| !witness.is_named_in(it));
        (note.signatures).extend(lines.filter(|it| witness.is_named_in(it)).take(1));
        note
    }
}
