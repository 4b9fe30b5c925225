//! Has a witness cosign the latest checkpoint, and keeps the result beside the ledger.

mod client;
mod proxy;

use ureq::http::StatusCode;

pub use client::{Client, Endpoint, NoReply};

use crate::ledger::{self, Cosigned, Indexed, Source};
use crate::tlog::{FormatError, SignedCheckpoint, Verifier, WitnessKey};
use client::Reply;

/// One learns the witness's size. The others are for a race with another run.
const MAX_CALLS: usize = 5;
/// How much of a refusal's text is shown.
const MAX_QUOTED_CHARS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
    #[error(transparent)]
    NoReply(#[from] NoReply),
    #[error(
        "the witness has seen {held} records, and the ledger's checkpoint has only {size}: it was rolled back"
    )]
    RolledBack { held: u64, size: u64 },
    #[error(
        "the first {0} records are not the ones that the witness has seen: they were rewritten"
    )]
    Rewritten(u64),
    #[error(
        "the witness answered {}. Check the URL, and have its operator register the origin {} with the key {}",
        .0, .1.name(), .1
    )]
    NotRegistered(String, Box<Verifier>),
    #[error("the witness answered {0}. No redirect is followed, so give its new URL")]
    Redirected(StatusCode),
    #[error("the witness answered {0}")]
    Refused(String),
    #[error("the witness's answer is not valid: {0}")]
    NotCosigned(FormatError),
    #[error("the witness named another size {MAX_CALLS} times in a row; try again")]
    Unsettled,
}

/// `source` has the checkpoint that this witness cosigned last, if one is kept. `read` verifies it.
pub fn cosign<'a>(
    source: &'a Source,
    witness: &WitnessKey,
    client: &mut Client,
    read: impl Fn(&'a Source) -> Result<(ledger::Report, Indexed<'a>), ledger::Error>,
) -> Result<Cosigned, Error> {
    let (report, mut ledger) = read(source)?;
    let size_of = |ledger: &Indexed<'_>| ledger.checkpoint().claim().size;
    let mut held = report.witnessed.first().map_or(0, |it| it.size);
    for call in 0..MAX_CALLS {
        if held > size_of(&ledger) {
            // Another run may have offered a later checkpoint meanwhile.
            (_, ledger) = read(source)?;
        }
        let (note, size) = (ledger.checkpoint(), size_of(&ledger));
        if held > size {
            return Err(Error::RolledBack { held, size });
        }
        let reply = client.add_checkpoint(held, &ledger.prove_consistency(held)?, note)?;
        match (reply.status, reply.text.trim().parse::<u64>()) {
            (StatusCode::OK, _) => return keep(source, witness, note, &reply.text),
            (StatusCode::CONFLICT, Ok(other)) if other != held => held = other,
            // An earlier text of the protocol has this answer for one size with two roots.
            (StatusCode::CONFLICT, _) if held == size && call > 0 => {
                return Err(Error::Rewritten(held));
            }
            (StatusCode::UNPROCESSABLE_ENTITY, _) if held > 0 => {
                return Err(Error::Rewritten(held));
            }
            (StatusCode::FORBIDDEN | StatusCode::NOT_FOUND, _) => {
                let trusted = report.trusted_key.expect("a sound ledger has a key");
                return Err(Error::NotRegistered(quote(&reply), trusted.key.into()));
            }
            (status, _) if status.is_redirection() => return Err(Error::Redirected(status)),
            _ => return Err(Error::Refused(quote(&reply))),
        }
    }
    Err(Error::Unsettled)
}

fn keep(
    source: &Source,
    witness: &WitnessKey,
    note: &SignedCheckpoint,
    lines: &str,
) -> Result<Cosigned, Error> {
    let kept = ledger::KeptCheckpoint {
        file: source.layout.cosigned(witness),
        note: note.with_line_of(witness, lines),
    };
    let cosigned = Cosigned::new(kept, witness).map_err(Error::NotCosigned)?;
    cosigned
        .store(&source.layout)
        .map_err(ledger::Error::from)?;
    Ok(cosigned)
}

fn quote(Reply { status, text }: &Reply) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    match String::from_iter(line.chars().take(MAX_QUOTED_CHARS)) {
        line if line.is_empty() => status.to_string(),
        line => format!("{status} ({line})"),
    }
}
