//! `audit`: whether DSH's stored sessions are still what the ledger recorded.

use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;

use super::places::{Pins, full_path};
use super::{Context, Exit, Failure, Outcome, reading, values};
use crate::audit::{Audit, AuditScope, AuditStatus, KeyProblem, Keys, RecordedEvents, audit};
use crate::digest::{BadSessionKey, Digest, SessionKey};
use crate::dsh::logs::Store;
use crate::ledger::{self, Report, Source};
use crate::query::{NotOneSession, SessionPattern};
use crate::render::text::{self, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// One stored log, or a folder of them [default: every session in DSH's home]
    #[arg(value_parser = full_path())]
    path: Option<PathBuf>,
    /// Only this session: its id, or the digits that `log` shows
    #[arg(long, value_name = "ID")]
    session: Option<SessionPattern>,
    /// A session's digest key, as `key --session` prints it, or a file with one on each line. It
    /// stands in for the secret (repeatable)
    #[arg(long = "session-key", value_name = "KEY|FILE", value_parser = values::key::<SessionKeys>)]
    session_keys: Vec<SessionKeys>,
    #[command(flatten)]
    pins: Pins,
}

/// One or more, with white space between them.
#[derive(Clone)]
struct SessionKeys(Vec<SessionKey>);

impl FromStr for SessionKeys {
    type Err = BadSessionKey;

    fn from_str(text: &str) -> Result<Self, BadSessionKey> {
        let keys: Vec<_> = text
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        (!keys.is_empty())
            .then_some(Self(keys))
            .ok_or(BadSessionKey)
    }
}

#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    audit: Audit,
    ledger: Report,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let source = context.places.source(args.pins).map_err(unusable)?;
    // The ledger comes first, so that a DSH that is running has time to store what it names.
    let (ledger, recorded, only) = read_ledger(&source, args.session)?;
    let home = context.places.home.path();
    let (mut store, scope) = match (&args.path, only) {
        (Some(path), _) => (Store::at(path), AuditScope::Logs),
        (None, Some(session)) => (
            Store::of_sessions(home, &[session].into()),
            AuditScope::Ledger,
        ),
        (None, None) => (Store::in_home(home), AuditScope::Ledger),
    };
    if let Some(session) = only {
        store.logs.retain(|log| log.header.id_hash == session);
    }
    let keys = match args.session_keys.is_empty() {
        true => keys_from_secret(&source, &ledger),
        false => Keys::Sessions(args.session_keys.into_iter().flat_map(|it| it.0).collect()),
    };
    let progress = reading::shown_on(&terminal::progress("auditing", 0));
    let audited = audit(recorded, store, &keys, scope, &progress);
    drop(progress);
    let audit = audited
        .map_err(|error| Failure::cannot_tell(format!("cannot use a temporary file: {error}")))?;
    let exit = match audit.status {
        AuditStatus::Consistent => Exit::Clean,
        AuditStatus::Differs => Exit::Finding,
        AuditStatus::CannotTell => Exit::CannotTell,
    };
    if context.json {
        context.out.json(&Document { audit, ledger });
    } else {
        text::audit::audit(&audit, &ledger, &mut context.out);
    }
    Ok(exit)
}

/// Every byte of it, unless only one session is asked for.
fn read_ledger(
    source: &Source,
    only: Option<SessionPattern>,
) -> Result<(Report, RecordedEvents, Option<Digest>), Failure> {
    if let Some(session) = only {
        let (report, ledger) = reading::indexed(source).map_err(unusable)?;
        let session = session.find(ledger.sessions())?;
        let recorded = RecordedEvents::of_session(&ledger, session).map_err(unusable)?;
        return Ok((
            report,
            recorded.ok_or(NotOneSession::Unknown)?,
            Some(session),
        ));
    }
    let mut on_bytes = reading::verifying(&source.layout);
    let (mut report, recorded) = ledger::read(source, RecordedEvents::default, |recorded, line| {
        recorded.take(line);
        on_bytes(line.length());
    });
    match report.fault.take() {
        Some(fault) => Err(unusable(fault)),
        None => Ok((report, recorded, None)),
    }
}

/// Damage to the ledger is a finding of `verify`. Here it only means that nothing can be compared.
fn unusable(fault: impl Into<ledger::Fault>) -> Failure {
    Failure::cannot_tell(format!("cannot audit against the ledger: {}", fault.into()))
}

/// Under `--key` a ledger is read whatever secret lies here, and another would match no digest.
fn keys_from_secret(source: &Source, ledger: &Report) -> Keys {
    let Some((secret, _)) = &source.trust.secret else {
        return Keys::Unavailable(KeyProblem::NoSecret);
    };
    let trusted = ledger.trusted_key.as_ref();
    match trusted.is_some_and(|it| source.trust.signer_of(&it.key).is_some()) {
        true => Keys::Secret(secret.clone()),
        false => Keys::Unavailable(KeyProblem::WrongSecret),
    }
}
