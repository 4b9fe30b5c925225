//! `key`: the ledger's public key, or the digest key of one session.

use serde_json::json;

use super::places::Pins;
use super::{Context, Exit, Failure, Outcome, reading};
use crate::digest::Digest;
use crate::ledger::{Follower, KeySource, Source};
use crate::query::SessionPattern;
use crate::render::text::terminal;
use crate::tlog::Verifier;

#[derive(clap::Args)]
pub struct Args {
    /// Print the digest key of this session instead: its id, or the digits that `log` shows. Whoever
    /// has that key can test guesses about the session
    #[arg(long, value_name = "ID")]
    session: Option<SessionPattern>,
    /// Print the public key in PEM, for other verifiers of an attestation
    #[arg(long, conflicts_with = "session")]
    pem: bool,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let source = context.places.source(Pins::default())?;
    let (key, document) = match args.session {
        Some(session) => {
            let (session, key) = session_key(&source, &session, context)?;
            (
                key.clone(),
                json!({ "sessionIdHash": session, "sessionKey": key }),
            )
        }
        None => {
            let key = public_key(&source)?;
            match args.pem {
                true => (key.pem(), json!({ "key": key, "pem": key.pem() })),
                false => (key.to_string(), json!({ "key": key })),
            }
        }
    };
    if context.json {
        context.out.json(&document);
    } else {
        writeln!(context.out, "{}", key.trim_end());
    }
    Ok(Exit::Clean)
}

fn public_key(source: &Source) -> Result<Verifier, Failure> {
    let (report, ()) = Follower::of_recent(source).read_on(|| (), |(), _| {});
    if let Some(fault) = report.fault {
        return Err(fault.into());
    }
    let trusted = report
        .trusted_key
        .expect("a ledger without a fault has a key");
    if trusted.source == KeySource::Ledger {
        terminal::warn("no secret was found, so this is only the key that the ledger names");
    }
    Ok(trusted.key)
}

/// Any text derives some key, so the session must be in the ledger: a typo would go unnoticed.
fn session_key(
    source: &Source,
    session: &SessionPattern,
    context: &Context,
) -> Result<(Digest, String), Failure> {
    let Some((secret, _)) = &source.trust.secret else {
        let path = context.places.secret();
        let cause = format!(
            "a session's key needs the secret, and {} is missing",
            path.display()
        );
        return Err(Failure::cannot_tell(cause));
    };
    let (_, ledger) = reading::indexed(source)?;
    let session = session.find(ledger.sessions())?;
    Ok((session, secret.session_key(Some(&session)).to_string()))
}
