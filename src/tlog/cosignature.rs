//! A witness's word on a checkpoint: <https://c2sp.org/tlog-cosignature>.

use super::note::SignatureLine;
use super::{FormatError, SignedCheckpoint, WitnessKey};

/// The last second of the year 9998. A later time could not be shown.
const MAX_SECONDS: u64 = 253_370_764_799;

impl SignedCheckpoint {
    /// Whether a signature line names this key. That line may be false.
    pub fn names(&self, witness: &WitnessKey) -> bool {
        self.signatures.iter().any(|it| witness.is_named_in(it))
    }

    /// When this witness cosigned it, in epoch milliseconds by the witness's clock.
    pub fn cosigned_at(&self, witness: &WitnessKey) -> Result<i64, FormatError> {
        let check = |bytes: &[u8]| {
            let (time, signature) = bytes.split_first_chunk().ok_or(FormatError::BadSignature)?;
            let seconds = u64::from_be_bytes(*time);
            let message = format!("cosignature/v1\ntime {seconds}\n{}", self.text);
            witness.check(message.as_bytes(), signature)?;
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
