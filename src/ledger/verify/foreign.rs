//! Chains that share only our first five fields, such as those of qiushi-dsh-evidence-audit.

use std::path::Path;

use crate::canonical::{Parser, Value};
use crate::digest::Digest;
use crate::ledger::{Cause, Error, Report, for_each_line};

/// Whether a line is a link of such a chain, and not one of ours.
pub(crate) fn is_foreign(line: &[u8]) -> bool {
    let mut parser = Parser::default();
    let record = (str::from_utf8(line).ok()).and_then(|text| parser.parse(text).ok());
    record.is_some_and(|record| {
        record.get("previousRecordHash").is_some() && record.get("instance").is_none()
    })
}

/// Checks one file's `schemaVersion`, `sequence`, `collectedAt`, `previousRecordHash` and
/// `recordHash`. That finds accidents, but neither a cut end nor a rewrite.
pub fn verify_chain_only(path: &Path) -> Report {
    let mut parser = Parser::default();
    let (mut records, mut previous) = (0, None);
    let mut torn_tail = false;
    let result: Result<(), Error> = for_each_line(
        path,
        |_| (),
        |text, (), is_terminated| {
            let record = match parser.parse(text) {
                Err(_) if !is_terminated => {
                    torn_tail = true;
                    return Ok(());
                }
                parsed => parsed.map_err(Cause::NotJson)?,
            };
            previous = Some(check_link(record, records, previous)?);
            records += 1;
            Ok(())
        },
    );
    Report::of_unsigned_file(records, torn_tail, result)
}

fn check_link(record: Value<'_>, expected: u64, previous: Option<Digest>) -> Result<Digest, Cause> {
    let field = |name| record.get(name).ok_or(Cause::BadField(name));
    match field("schemaVersion")?.as_u64() {
        Some(newer @ 2..) => return Err(Cause::NewerFormat(newer)),
        _ => field("collectedAt")?,
    };
    let others =
        (record.members()).filter(|(key, _)| key.as_str().as_deref() != Some("recordHash"));
    let members: Vec<_> = others
        .map(|(key, value)| format!("{}:{}", key.canonical(), value.canonical()))
        .collect();
    let hash = Digest::sha256(format!("{{{}}}", members.join(",")));
    if digest(field("recordHash")?) != Some(hash) {
        return Err(Cause::WrongHash);
    }
    let found = (field("sequence")?.as_u64()).ok_or(Cause::BadField("sequence"))?;
    if found != expected {
        return Err(Cause::WrongSequence { expected, found });
    }
    let link = field("previousRecordHash")?;
    if digest(link) != previous || link.is_null() != previous.is_none() {
        return Err(Cause::BrokenLink);
    }
    Ok(hash)
}

fn digest(value: Value<'_>) -> Option<Digest> {
    let text = value.as_str()?;
    let digits = text.strip_prefix("sha256:").unwrap_or(&text);
    format!("sha256:{digits}").parse().ok()
}
