//! Appends to a ledger that other processes write too.
//!
//! A writer keeps no file open. Each batch takes the lock, reads what the others have added, and
//! only then appends, so that nothing it remembers is trusted across a release of the lock.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use super::batch::Batch;
use crate::digest::{Digest, Secret};
use crate::disk::{self, Lock};
use crate::ledger::anchor::Anchor;
use crate::ledger::format::chain::{Chain, Identity};
use crate::ledger::format::intent::{self, Intent};
use crate::ledger::format::sealer::Sealer;
use crate::ledger::format::snapshot::Snapshot;
use crate::ledger::record::{LogId, now_ms};
use crate::ledger::verify::position::{ActiveFile, Position};
use crate::ledger::verify::trust::{self, KeySource, Trust};
use crate::ledger::verify::walk::{Start, Walk};
use crate::ledger::verify::walker::Walked;
use crate::ledger::{Cause, Entry, Error, Layout, Record, secret};
use crate::tlog::SignedCheckpoint;

const LOCK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct WriterOptions {
    pub layout: Layout,
    pub secret_path: PathBuf,
    pub segment_bytes: u64,
    /// Written before this writer's first entry in each chain.
    pub greeting: Option<Record>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// The records have reached the operating system.
    Written,
    /// They are on the disk, under a new checkpoint.
    Signed,
}

#[derive(Debug)]
pub struct AppendError {
    /// How many of the entries are in the ledger all the same.
    pub written: usize,
    pub error: Error,
}

pub struct Writer {
    pub(crate) options: WriterOptions,
    pub(crate) secret: Secret,
    secret_is_stored: bool,
    pub(crate) sealer: Sealer,
    /// Checked at the next look at the ledger.
    anchors: Vec<Anchor>,
    position: Option<Position>,
    greeted: Option<LogId>,
    /// The segment, by chain and first sequence, in which `introduced` have their `session` record.
    segment: Option<(LogId, u64)>,
    introduced: HashSet<Digest>,
}

impl Writer {
    /// Reads the secret, or creates it if no chain depends on one. Nothing else is touched yet.
    pub fn new(options: WriterOptions, anchors: Vec<Anchor>) -> Result<Self, Error> {
        let path = &options.secret_path;
        // In this order, since a chain's creator stores the secret before the checkpoint.
        let has_chain = disk::exists(&options.layout.checkpoint())?;
        let (secret, secret_is_stored) = match secret::read(path)? {
            Some(secret) => (secret, true),
            None if has_chain => return Err(Cause::LostSecret.in_file(path)),
            None => {
                let fresh = secret::generate();
                match secret::store(path, &fresh) {
                    Ok(secret) => (secret, true),
                    // The disk is full. Nothing is written until a later batch can store it.
                    Err(Error::Disk(error)) if !error.is_unusable_path() => (fresh, false),
                    Err(error) => return Err(error),
                }
            }
        };
        Ok(Self {
            secret_is_stored,
            anchors,
            ..Self::with_secret(options, secret)
        })
    }

    pub(crate) fn with_secret(options: WriterOptions, secret: Secret) -> Self {
        Self {
            options,
            secret,
            secret_is_stored: true,
            sealer: Sealer::new(),
            anchors: Vec::new(),
            position: None,
            greeted: None,
            segment: None,
            introduced: HashSet::new(),
        }
    }

    pub fn secret(&self) -> &Secret {
        &self.secret
    }

    /// Has the next batch check the whole active file again, against these anchors.
    pub fn hold_against(&mut self, anchors: Vec<Anchor>) {
        self.anchors = anchors;
    }

    /// The latest checkpoint that this writer has made or checked.
    pub fn checkpoint(&self) -> Option<&SignedCheckpoint> {
        Some(&self.position.as_ref()?.checkpoint)
    }

    /// The chain that this writer last saw.
    pub fn log_id(&self) -> Option<&LogId> {
        Some(&self.position.as_ref()?.chain.identity.log_id)
    }

    /// Appends `entries` in order. The first call checks the whole active file, creates the chain
    /// or clears up after a crash, even if there are no entries.
    pub fn append(&mut self, entries: &[Entry], durability: Durability) -> Result<(), AppendError> {
        let mut rest = entries;
        let result = (self.check_secret(durability)).and_then(|()| {
            self.locked(|writer, position| writer.write(position, &mut rest, durability))
        });
        result.map_err(|error| AppendError {
            written: entries.len() - rest.len(),
            error,
        })
    }

    pub(crate) fn lock(&self) -> disk::Result<Lock> {
        Lock::exclusive(&self.options.layout.lock(), LOCK_PATIENCE)
    }

    /// Runs `work` under the lock, at the end of a ledger that has been checked and recovered.
    pub(crate) fn locked<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Position) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.store_secret()?;
        let _lock = self.lock()?;
        disk::check_output(self.options.layout.active())?;
        let recovery = match intent::read(&self.options.layout)? {
            Some(Intent::Repair(plan)) => self.finish_repair(&plan).map(|()| None)?,
            Some(Intent::Recovery(plan)) => Some(plan),
            None => None,
        };
        let Walked {
            mut position,
            debris,
        } = self.catch_up()?;
        let result = (self.recover(&mut position, debris, recovery))
            .and_then(|()| work(self, &mut position));
        self.position = Some(position);
        result
    }

    /// Nothing is signed with a secret that is gone from the disk, since no reader could check it
    /// and no later start could go on from it.
    fn check_secret(&self, durability: Durability) -> Result<(), Error> {
        if durability == Durability::Written || !self.secret_is_stored {
            return Ok(());
        }
        let path = &self.options.secret_path;
        match secret::read(path)? {
            Some(stored) if stored.0 == self.secret.0 => Ok(()),
            Some(_) => Err(Cause::NewSecret.in_file(path)),
            None => Err(Cause::LostSecret.in_file(path)),
        }
    }

    fn store_secret(&mut self) -> Result<(), Error> {
        let path = &self.options.secret_path;
        if !self.secret_is_stored && secret::store(path, &self.secret)?.0 != self.secret.0 {
            return Err(Cause::NewSecret.in_file(path));
        }
        self.secret_is_stored = true;
        Ok(())
    }

    fn catch_up(&mut self) -> Result<Walked, Error> {
        let options = &self.options;
        let walk = Walk {
            layout: &options.layout,
            snapshot: &Snapshot::take(&options.layout)?,
            trust: &Trust::of_writer(&self.secret, &options.secret_path, self.anchors.clone()),
        };
        let mut walked = (self.position.as_ref())
            .map(|known| walk.since(known, &mut |_| {}))
            .transpose()?;
        if walked.is_none() || !self.anchors.is_empty() {
            walked = walk.from(Start::ActiveFile, &mut |_| {})?;
        }
        self.anchors.clear();
        match walked {
            Some(walked) => Ok(walked),
            None => Ok(Walked {
                position: self.begin_chain(LogId::random(), None)?,
                debris: None,
            }),
        }
    }

    /// Makes a size-0 checkpoint durable, so that records without a checkpoint are always damage.
    pub(crate) fn begin_chain(
        &self,
        log_id: LogId,
        restarted_from: Option<Vec<LogId>>,
    ) -> Result<Position, Error> {
        // The secret's creator may have died before its folder was synced.
        disk::sync_folder(disk::folder_of(&self.options.secret_path))?;
        let chain = Chain::empty(Identity {
            key: trust::signer(&self.secret, &log_id).verifier().clone(),
            log_id,
            restarted_from,
        });
        let checkpoint = self.publish_checkpoint(&chain)?;
        disk::sync_folder(self.options.layout.folder())?;
        Ok(Position {
            chain,
            checkpoint,
            active: None,
            key_source: KeySource::Secret,
        })
    }

    /// Takes entries off the front of `rest` as they are written.
    fn write(
        &mut self,
        position: &mut Position,
        rest: &mut &[Entry],
        durability: Durability,
    ) -> Result<(), Error> {
        let mut limit = self.options.segment_bytes;
        loop {
            let is_full = |file: &_| is_full(file, &position.chain, limit);
            if !rest.is_empty()
                && position.active.as_ref().is_some_and(is_full)
                && !self.close_segment(position)?
            {
                limit = u64::MAX;
            }
            let mut batch = self.begin_batch(position);
            let log_id = position.chain.identity.log_id.clone();
            if let Some(greeting) = &self.options.greeting
                && self.greeted.as_ref() != Some(&log_id)
            {
                batch.push(&mut self.sealer, greeting, now_ms());
            }
            batch.reserve(rest.len());
            let mut left = *rest;
            while let Some(entry) = left.split_off_first() {
                batch.push_entry(&mut self.sealer, entry, &self.introduced);
                if batch.file.end.offset >= limit {
                    break;
                }
            }
            let will_sign = durability == Durability::Signed || !left.is_empty();
            self.commit(position, batch, will_sign)?;
            (self.greeted, *rest) = (Some(log_id), left);
            if rest.is_empty() {
                break;
            }
        }
        match durability {
            Durability::Signed => self.sign(position),
            Durability::Written => Ok(()),
        }
    }

    fn begin_batch(&mut self, position: &Position) -> Batch {
        let batch = Batch::after(position, &mut self.sealer, now_ms());
        let segment = (
            batch.chain.identity.log_id.clone(),
            batch.file.first_sequence,
        );
        if self.segment.replace(segment.clone()) != Some(segment) {
            self.introduced.clear();
        }
        batch
    }

    /// Writes and signs one record of the ledger's own, with no rotation before it.
    pub(crate) fn note(&mut self, position: &mut Position, record: &Record) -> Result<(), Error> {
        let mut batch = self.begin_batch(position);
        batch.push(&mut self.sealer, record, now_ms());
        self.commit(position, batch, true)?;
        self.sign(position)
    }

    /// Writes a batch whole or not at all, and moves `position` past it.
    fn commit(&mut self, position: &mut Position, batch: Batch, sync: bool) -> Result<(), Error> {
        let path = self.options.layout.active();
        let bytes = batch.text.as_bytes();
        match &position.active {
            Some(_) if bytes.is_empty() => {}
            Some(file) => {
                let handle = disk::open_output(path, false)?;
                disk::append(&handle, path, file.end.offset, bytes, sync)?;
            }
            None => {
                disk::replace(path, bytes)?;
                if let Err(error) = disk::sync_folder(self.options.layout.folder()) {
                    // Like a failed append, it must not stay to be signed later.
                    let _ = disk::remove(path);
                    return Err(error.into());
                }
            }
        }
        position.chain = batch.chain;
        position.active = Some(batch.file);
        self.introduced.extend(batch.introduced);
        Ok(())
    }

    /// Syncs the active file, which may hold other writers' batches too, and then signs it.
    pub(crate) fn sign(&self, position: &mut Position) -> Result<(), Error> {
        if position.has_unsigned_records() {
            let path = self.options.layout.active();
            disk::sync(&disk::open_output(path, false)?, path)?;
            position.checkpoint = self.publish_checkpoint(&position.chain)?;
        }
        Ok(())
    }

    fn publish_checkpoint(&self, chain: &Chain) -> disk::Result<SignedCheckpoint> {
        let signer = trust::signer(&self.secret, &chain.identity.log_id);
        let note = SignedCheckpoint::sign(&chain.tree, &signer);
        disk::replace(
            &self.options.layout.checkpoint(),
            note.to_string().as_bytes(),
        )?;
        Ok(note)
    }

    /// The first half of a rotation; the next batch publishes the new file. False if the file cannot
    /// be renamed just now, as on Windows while someone reads it: it then grows for another batch.
    fn close_segment(&self, position: &mut Position) -> Result<bool, Error> {
        let layout = &self.options.layout;
        self.sign(position)?;
        // The checkpoint must be durable first: only it can excuse the missing active file.
        disk::sync_folder(layout.folder())?;
        let rename = |file: &mut ActiveFile| {
            disk::try_rename(layout.active(), &layout.segment(file.first_sequence))
        };
        let is_closed = position.active.take_if(rename).is_some();
        // And the rename must be durable before another file takes the name.
        disk::sync_folder(layout.folder())?;
        Ok(is_closed)
    }
}

/// A file that holds only its `segment` record is never full, however small the limit.
fn is_full(file: &ActiveFile, chain: &Chain, limit: u64) -> bool {
    file.end.offset >= limit && chain.size() > file.first_sequence + 1
}
