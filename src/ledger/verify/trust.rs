//! Which key a chain must be signed with, and which checkpoints it must agree with.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::digest::Secret;
use crate::ledger::anchor::Anchor;
use crate::ledger::format::chain::Identity;
use crate::ledger::format::snapshot::KeptCheckpoint;
use crate::ledger::record::LogId;
use crate::ledger::{Cause, Cosigned, Error, Witnessed};
use crate::tlog::{Hash, Signer, Verifier};

/// What the one who checks a ledger knows from elsewhere.
#[derive(Clone, Default)]
pub struct Trust {
    /// A public key kept elsewhere. It outranks the secret.
    pub key: Option<Verifier>,
    pub secret: Option<(Secret, PathBuf)>,
    /// The secret is only this machine's default, and the ledger may come from another machine.
    pub secret_is_a_guess: bool,
    pub checkpoints: Vec<KeptCheckpoint>,
    pub anchors: Vec<Anchor>,
    pub cosigned: Vec<Cosigned>,
    /// The reader doubts whoever has the secret, and they could forge an index.
    pub doubts_indexes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KeySource {
    Given,
    Secret,
    /// Only the ledger itself vouches for the key, so anyone could have signed it.
    Ledger,
}

#[derive(Clone, Debug, Serialize)]
pub struct TrustedKey {
    pub key: Verifier,
    pub source: KeySource,
}

/// A size and root that the chain must pass through.
#[derive(Clone, Debug)]
pub(crate) struct Pin {
    pub size: u64,
    pub root: Hash,
    /// Who says so, for messages.
    pub by: String,
}

pub(crate) fn signer(secret: &Secret, log_id: &LogId) -> Signer {
    Signer::new(log_id.origin(), &secret.signing_seed())
}

impl Pin {
    pub fn from_checkpoint(kept: &KeptCheckpoint, identity: &Identity) -> Result<Self, Error> {
        let origin = &kept.note.claim().origin;
        if *origin != identity.key.name() {
            return Err(Cause::OtherChain(origin.clone()).in_file(&kept.file));
        }
        let tree = (kept.note.verify(&identity.key))
            .map_err(|error| Cause::BadCheckpoint(error).in_file(&kept.file))?;
        Ok(Self {
            size: tree.size,
            root: tree.root,
            by: format!("the checkpoint {}", kept.file.display()),
        })
    }
}

impl Trust {
    pub fn of_writer(secret: &Secret, path: &Path, anchors: Vec<Anchor>) -> Self {
        Self {
            secret: Some((secret.clone(), path.to_owned())),
            anchors,
            ..Self::default()
        }
    }

    /// The key for a chain that has no record yet.
    pub(crate) fn key_for(&self, log_id: &LogId) -> Option<Verifier> {
        let derived = |(secret, _): &(Secret, _)| signer(secret, log_id).verifier().clone();
        (self.key.clone()).or_else(|| self.secret.as_ref().map(derived))
    }

    /// The secret under which indexes are read and stored, if any are. It must be the ledger's.
    pub(crate) fn secret_for_indexes(&self) -> Option<&Secret> {
        let (secret, _) = self.secret.as_ref().filter(|_| !self.doubts_indexes)?;
        let is_its = |key| self.signer_of(key).is_some();
        self.key.as_ref().is_none_or(is_its).then_some(secret)
    }

    /// What signs for `key`, if the secret at hand is the one that it comes from.
    pub fn signer_of(&self, key: &Verifier) -> Option<Signer> {
        let (secret, _) = self.secret.as_ref()?;
        Some(signer(secret, &LogId::from_origin(key.name())?)).filter(|it| it.verifier() == key)
    }

    /// Checks the key that the chain declares.
    pub(crate) fn check_key(&self, identity: &Identity) -> Result<KeySource, Cause> {
        // The key of a chain that a repair replaced says nothing about the new one.
        let is_replaced = |key: &Verifier| replaced(identity, LogId::from_origin(key.name()));
        match (
            self.key.as_ref().filter(|key| !is_replaced(key)),
            &self.secret,
        ) {
            (Some(key), _) if *key == identity.key => Ok(KeySource::Given),
            (Some(_), _) => Err(Cause::OtherKey(identity.key.to_string())),
            (None, None) => Ok(KeySource::Ledger),
            (None, Some((secret, path))) => {
                if *signer(secret, &identity.log_id).verifier() == identity.key {
                    Ok(KeySource::Secret)
                } else if self.secret_is_a_guess {
                    Err(Cause::UnrelatedSecret(path.clone()))
                } else {
                    Err(Cause::OtherSecret(path.clone()))
                }
            }
        }
    }

    fn kept(&self) -> impl Iterator<Item = &KeptCheckpoint> {
        (self.checkpoints.iter()).chain(self.cosigned.iter().map(|it| &it.kept))
    }

    /// The most that each witness vouches for, once the chain is seen to agree with its pins.
    pub(crate) fn witnessed(&self, log_id: &LogId) -> Vec<Witnessed> {
        let by_witness = self
            .cosigned
            .chunk_by(|one, other| one.witness == other.witness);
        let most = |all: &[Cosigned]| {
            let own = all
                .iter()
                .filter(|it| it.kept.log_id().as_ref() == Some(log_id));
            own.map(Cosigned::witnessed)
                .max_by_key(|it| (it.size, it.cosigned_at))
        };
        by_witness.filter_map(most).collect()
    }

    /// Every checkpoint from elsewhere, but for those of chains that a repair replaced.
    pub(crate) fn pins(&self, identity: &Identity) -> Result<Vec<Pin>, Error> {
        let mut pins = Vec::new();
        for kept in self.kept() {
            if !replaced(identity, kept.log_id()) {
                pins.push(Pin::from_checkpoint(kept, identity)?);
            }
        }
        for anchor in &self.anchors {
            if !identity.replaces(&anchor.log_id) {
                pins.push(Pin::from_checkpoint(anchor.checkpoint()?, identity)?);
            }
        }
        Ok(pins)
    }

    /// Whether the user has named this very chain, and so knows of any repair that began it.
    pub(crate) fn names(&self, identity: &Identity) -> bool {
        let is_of_chain = |kept: &KeptCheckpoint| kept.log_id().as_ref() == Some(&identity.log_id);
        self.key.as_ref() == Some(&identity.key) || self.checkpoints.iter().any(is_of_chain)
    }

    /// The smallest size among the checkpoints of this chain.
    pub(crate) fn oldest(&self, log_id: Option<&LogId>) -> Option<u64> {
        let anchors = self.anchors.iter().filter_map(|one| one.checkpoint().ok());
        (self.kept().chain(anchors))
            .filter(|kept| kept.log_id().as_ref() == log_id)
            .map(KeptCheckpoint::size)
            .min()
    }

    /// A file that says that there must be a ledger.
    pub(crate) fn sign_of_ledger(&self) -> Option<String> {
        let checkpoints = self.kept().map(|kept| &kept.file);
        let mut files = checkpoints.chain(self.anchors.iter().map(|anchor| &anchor.file));
        files.next().map(|file| file.display().to_string())
    }
}

fn replaced(identity: &Identity, log_id: Option<LogId>) -> bool {
    log_id.is_some_and(|log_id| identity.replaces(&log_id))
}
