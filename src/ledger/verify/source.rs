//! A ledger as a reader finds it: its files, and what it is held against.

use std::path::{Path, PathBuf};

use crate::disk;
use crate::dsh::home::Home;
use crate::ledger::{Cause, Cosigned, Error, Layout, Trust, anchor, read_checkpoint, secret};
use crate::tlog::{Verifier, WitnessKey};

#[derive(Clone)]
pub struct Source {
    pub layout: Layout,
    pub trust: Trust,
}

/// What a reader was told, beside the ledger's path.
#[derive(Default)]
pub struct Known {
    /// Without it, the home's secret is used if there is one.
    pub secret: Option<PathBuf>,
    pub key: Option<Verifier>,
    pub checkpoints: Vec<PathBuf>,
    pub anchor_dir: Option<PathBuf>,
    /// What each has cosigned is looked for beside the ledger, and among `checkpoints`.
    pub witnesses: Vec<WitnessKey>,
    /// Every byte is to be read, whatever the index files say.
    pub doubts_indexes: bool,
}

impl Source {
    /// The home's own ledger, under its secret, which must be there.
    pub fn of_plugin(home: &Home) -> Result<Self, Error> {
        let known = Known {
            secret: Some(home.secret()),
            ..Known::default()
        };
        Self::open(&home.ledger(), known, home)
    }

    /// Reads the files that `known` names. What is wrong with them says nothing about the ledger.
    pub fn open(ledger: &Path, known: Known, home: &Home) -> Result<Self, Error> {
        let layout = Layout::new(ledger);
        let secret_path = known.secret.clone().unwrap_or_else(|| home.secret());
        let secret = secret::read(&secret_path)?;
        if secret.is_none() && known.secret.is_some() {
            return Err(Cause::NoSecret.in_file(&secret_path));
        }
        let anchors = match &known.anchor_dir {
            Some(folder) => anchors(folder, &layout)?,
            None => Vec::new(),
        };
        let checkpoints = (known.checkpoints.iter())
            .map(|file| read_checkpoint(file).map_err(|it| it.wrapped_in(Cause::BadGivenFile)))
            .collect::<Result<Vec<_>, _>>()?;
        let mut cosigned = Vec::new();
        for witness in &known.witnesses {
            cosigned.extend(Cosigned::read(&layout, witness)?);
            for given in checkpoints.iter().filter(|it| it.note.names(witness)) {
                cosigned.push(Cosigned::saved(given, witness)?);
            }
        }
        let trust = Trust {
            key: known.key,
            secret: secret.map(|secret| (secret, secret_path)),
            secret_is_a_guess: known.secret.is_none() && ledger != home.ledger(),
            checkpoints,
            anchors,
            cosigned,
            doubts_indexes: known.doubts_indexes,
        };
        Ok(Self { layout, trust })
    }
}

/// A folder without any anchor would pass every ledger, so it is refused.
fn anchors(folder: &Path, layout: &Layout) -> Result<Vec<anchor::Anchor>, Error> {
    let anchors = anchor::read_all(folder, layout)?;
    if !anchors.is_empty() {
        return Ok(anchors);
    }
    let cause = match disk::exists(folder)? {
        true => Cause::NoAnchor,
        false => Cause::NoAnchorFolder,
    };
    Err(cause.in_file(folder))
}
