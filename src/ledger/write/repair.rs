//! Sets a chain aside, whole, and begins a new one that names it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::digest::Digest;
use crate::disk;
use crate::ledger::format::intent::{self, Intent, RepairPlan};
use crate::ledger::format::lines::Stretch;
use crate::ledger::format::snapshot::read_checkpoint;
use crate::ledger::record::{FileDigest, LogId, Restart, Segment, TreeHead};
use crate::ledger::verify::trust;
use crate::ledger::{Cause, Error, Layout, Record, Writer, WriterOptions, index, secret};

#[derive(Debug)]
pub struct Repair {
    /// Where the old chain's files are now.
    pub folder: PathBuf,
    pub files: Vec<FileDigest>,
    pub log_id: LogId,
    pub public_key: String,
}

/// Restarts the ledger, whatever its state, or finishes a repair that was interrupted. A lost secret
/// is replaced. The `known` chains count as replaced too, although no file may name them.
pub fn repair(options: WriterOptions, known: BTreeSet<LogId>) -> Result<Repair, Error> {
    let secret = match secret::read(&options.secret_path)? {
        Some(secret) => secret,
        None => secret::store(&options.secret_path, &secret::generate())?,
    };
    let layout = options.layout.clone();
    let mut writer = Writer::with_secret(options, secret);
    let _lock = writer.lock()?;
    let plan = match intent::read(&layout) {
        Ok(Some(Intent::Repair(plan))) => plan,
        Err(Error::Disk(error)) => return Err(error.into()),
        _ => {
            let plan = writer.plan_repair(known)?;
            intent::write(&layout, &Intent::Repair(plan.clone()))?;
            plan
        }
    };
    writer.finish_repair(&plan)?;
    Ok(Repair {
        folder: layout.folder().join(plan.restart.folder),
        files: plan.restart.files,
        log_id: plan.log_id,
        public_key: plan.public_key,
    })
}

impl Writer {
    fn plan_repair(&self, mut replaced: BTreeSet<LogId>) -> Result<RepairPlan, Error> {
        let layout = &self.options.layout;
        let paths = layout.chain_files()?;
        let checkpoint = match read_checkpoint(&layout.checkpoint()) {
            Err(Error::Disk(error)) if !error.is_not_found() => return Err(error.into()),
            other => other.ok(),
        };
        // The files are damaged, so take each chain that any of them still names.
        let mut previous_log_id = checkpoint.as_ref().and_then(|kept| kept.log_id());
        replaced.extend(previous_log_id.clone());
        for path in &paths {
            if let Some(segment) = segment_record(path)? {
                previous_log_id.get_or_insert_with(|| segment.log_id.clone());
                replaced.insert(segment.log_id);
                replaced.extend(segment.restarted_from.into_iter().flatten());
            }
        }
        let log_id = LogId::random();
        let restart = Restart {
            previous_log_id,
            previous_checkpoint: checkpoint.map(|kept| TreeHead {
                size: kept.size(),
                root_hash: Digest::from_sha256(kept.note.claim().root),
            }),
            folder: layout.repair_folder_name(jiff::Timestamp::now(), &log_id),
            files: (paths.iter().map(|path| FileDigest::of(path))).collect::<Result<_, _>>()?,
        };
        Ok(RepairPlan {
            public_key: self.public_key(&log_id),
            log_id,
            restarted_from: replaced.into_iter().collect(),
            restart,
        })
    }

    fn public_key(&self, log_id: &LogId) -> String {
        trust::signer(&self.secret, log_id).verifier().to_string()
    }

    /// Carries out `plan` under the lock. Each step can be repeated after an interruption.
    pub(crate) fn finish_repair(&mut self, plan: &RepairPlan) -> Result<(), Error> {
        let layout = self.options.layout.clone();
        if self.public_key(&plan.log_id) != plan.public_key {
            let cause = Cause::OtherSecret(self.options.secret_path.clone());
            return Err(cause.in_file(&layout.intent()));
        }
        let has_begun = match read_checkpoint(&layout.checkpoint()) {
            Ok(kept) => (kept.log_id().as_ref() == Some(&plan.log_id)).then(|| kept.size()),
            Err(Error::Disk(error)) if !error.is_not_found() => return Err(error.into()),
            Err(_) => None,
        };
        if has_begun.is_none() {
            move_aside(&layout, &plan.restart.folder)?;
        }
        // Until the new chain's first records are signed, it can simply be begun again.
        if has_begun.is_none_or(|size| size == 0) {
            let replaced = Some(plan.restarted_from.clone());
            let mut position = self.begin_chain(plan.log_id.clone(), replaced)?;
            self.note(&mut position, &Record::Restart(plan.restart.clone()))?;
        }
        Ok(intent::clear(&layout)?)
    }
}

fn move_aside(layout: &Layout, folder_name: &str) -> Result<(), Error> {
    // The name was read back from a file, and must not lead out of the ledger's folder.
    if Path::new(folder_name).file_name() != Some(folder_name.as_ref()) {
        return Err(Cause::BadIntent.in_file(&layout.intent()));
    }
    let folder = layout.folder().join(folder_name);
    disk::create_folder(&folder)?;
    for path in layout.chain_files()? {
        let target = folder.join(path.file_name().unwrap_or_default());
        if disk::exists(&target)? {
            return Err(Cause::SetAsideAlready.in_file(&path));
        }
        disk::rename(&path, &target)?;
    }
    index::remove_unused(layout);
    disk::sync_folder(&folder)?;
    Ok(disk::sync_folder(layout.folder())?)
}

/// The `segment` record that opens a file, whether or not its hash is right.
fn segment_record(path: &Path) -> Result<Option<Segment>, Error> {
    let file = disk::open(path)?;
    let first = Stretch::whole(&file, path)?.first_line()?;
    Ok(first.and_then(|(_, line)| serde_json::from_slice(&line).ok()))
}
