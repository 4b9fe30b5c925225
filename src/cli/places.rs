//! Where the files are, and what the user knows about the ledger from elsewhere.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::settings::{Setting, Settings};
use super::{Failure, values};
use crate::checks::DeclaredCheck;
use crate::digest::Hashing;
use crate::dsh::home::Home;
use crate::dsh::logs::written_at;
use crate::dsh::profile::Profile;
use crate::ledger::{self, Known, Layout, Source, WriterOptions, anchor};
use crate::recorder::config::{DEFAULT_SEGMENT_BYTES, resolved};
use crate::render::text::terminal;
use crate::text::shell_word;
use crate::tlog::Verifier;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct PlaceOptions {
    /// The ledger [default: the plugin's]
    #[arg(long, global = true, value_name = "FILE", value_parser = full_path())]
    pub ledger: Option<PathBuf>,
    /// The ledger's secret [default: the plugin's]
    #[arg(long, global = true, value_name = "FILE", value_parser = full_path())]
    secret: Option<PathBuf>,
    /// DSH's home [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR", value_parser = home_path)]
    dsh_home: Option<String>,
    /// The profile whose plugin config gives the paths and declared checks [default: the one that
    /// this program runs in or is installed in, else all]
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
}

pub fn full_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(values::absolute)
}

/// An option with its path, as words for a shell.
pub fn path_option(name: &str, path: Option<&Path>) -> Option<String> {
    Some(format!("{name} {}", shell_word(path?)))
}

/// The host's own forms of a home, a blank and `~`, are left for [`Home::resolve`].
fn home_path(text: &str) -> io::Result<String> {
    if !text.trim().is_empty() && !text.starts_with('~') {
        values::absolute(text)?;
    }
    Ok(text.to_owned())
}

/// What was kept away from the ledger.
#[derive(clap::Args, Clone, Default)]
pub struct Pins {
    /// A checkpoint kept elsewhere, which the ledger must agree with (repeatable)
    #[arg(long = "checkpoint", value_name = "FILE", value_parser = full_path())]
    pub checkpoints: Vec<PathBuf>,
    /// The public key that must have signed the ledger, as `key` prints it, or a file that holds it
    #[arg(long, value_name = "KEY|FILE", value_parser = values::key::<Verifier>)]
    pub key: Option<Verifier>,
    /// A folder of anchors that the ledger must agree with [default: the plugin's anchorDir]
    #[arg(long, value_name = "DIR", value_parser = full_path())]
    pub anchor_dir: Option<PathBuf>,
}

pub struct Places {
    /// With the ledger and the secret where the plugin keeps them.
    pub home: Home,
    pub ledger: PathBuf,
    /// The common options that were given, as words for a shell, so that a command can repeat them.
    pub options: Vec<String>,
    /// `None` stands for the home's.
    given_secret: Option<PathBuf>,
    /// Of every profile that has the plugin.
    settings: Vec<Settings>,
    /// Those of the plugin that writes `ledger`, if one does.
    writer: Option<Settings>,
}

/// The declared checks, and why some may be missing.
pub type Declared = (Vec<DeclaredCheck>, Option<String>);

impl PlaceOptions {
    pub fn resolve(self, program: Option<&Path>, needs_ledger: bool) -> Result<Places, Failure> {
        let home = match &self.dsh_home {
            Some(given) => Home::resolve(Some(given)),
            None => Home::inherited(std::env::var("DSH_HOME").ok().as_deref()),
        }?;
        let settings = Settings::read_all(&home, self.profile.as_deref(), program);
        let options = [
            ("--dsh-home", self.dsh_home.as_ref().map(|_| home.path())),
            ("--profile", self.profile.as_deref().map(Path::new)),
            ("--ledger", self.ledger.as_deref()),
            ("--secret", self.secret.as_deref()),
        ];
        let options = (options.into_iter())
            .filter_map(|(name, path)| path_option(name, path))
            .collect();
        let mut places = Places {
            options,
            ledger: self.ledger.clone().unwrap_or_else(|| home.ledger()),
            given_secret: self.secret,
            settings: settings.map_err(Failure::cannot_tell)?,
            writer: None,
            home,
        };
        if needs_ledger {
            if self.ledger.is_none() {
                places.find_ledger()?;
            }
            places.find_secret()?;
        }
        Ok(places)
    }
}

impl Places {
    fn chosen(&self) -> impl Iterator<Item = &Settings> {
        self.settings.iter().filter(|it| it.is_chosen)
    }

    /// Where the chosen profiles disagree, only the default ledger is taken without being named.
    fn find_ledger(&mut self) -> Result<(), Failure> {
        let is_any_written = self.chosen().any(|it| it.writes_ledger);
        let mut ledgers = BTreeMap::new();
        for settings in self
            .chosen()
            .filter(|it| it.writes_ledger || !is_any_written)
        {
            let ledger = (settings.ledger.as_ref()).map_err(|why| unknown("ledger", why))?;
            ledgers
                .entry(resolved(ledger))
                .or_insert((ledger, &settings.profile));
        }
        let named = ledgers
            .values()
            .map(|(ledger, profile)| format!("{profile} has {}", ledger.display()));
        let advice = format!(
            "{}. Choose with --profile or --ledger",
            Vec::from_iter(named).join(", ")
        );
        match Vec::from_iter(ledgers.values())[..] {
            [] => {}
            [(only, _)] => self.ledger = only.to_path_buf(),
            _ if ledgers.contains_key(&resolved(&self.ledger)) => {
                terminal::warn(format!(
                    "this is the default ledger, one of several: {advice}"
                ));
            }
            _ => {
                return Err(Failure::cannot_tell(format!(
                    "there are several ledgers: {advice}"
                )));
            }
        }
        Ok(())
    }

    /// For a ledger that no plugin writes, such as a copy, the plugin's secret is only a guess.
    fn find_secret(&mut self) -> Result<(), Failure> {
        let ledger = resolved(&self.ledger);
        let writes_it = |it: &&Settings| it.ledger.as_ref().is_ok_and(|it| resolved(it) == ledger);
        let writers = self.settings.iter().filter(writes_it);
        self.writer = writers
            .min_by_key(|it| (!it.is_chosen, !it.writes_ledger))
            .cloned();
        let (usual, secret) = match self.writer.as_ref().map(|it| it.secret.clone()) {
            Some(Ok(secret)) => (self.ledger.clone(), secret),
            Some(Err(why)) if self.given_secret.is_none() => return Err(unknown("secret", &why)),
            Some(Err(_)) => (self.ledger.clone(), self.home.secret()),
            None if self.ledger == self.home.ledger() => return Ok(()),
            None => {
                let guess = self.chosen().find_map(|it| it.secret.clone().ok());
                (
                    self.home.ledger(),
                    guess.unwrap_or_else(|| self.home.secret()),
                )
            }
        };
        self.home = self.home.clone().with_files(usual, secret);
        Ok(())
    }

    /// Those of all the chosen profiles, since a stored session does not say which one ran it.
    pub fn declared(&self) -> Declared {
        let (mut all, mut doubt) = (Vec::new(), None);
        for settings in self.chosen() {
            match &settings.checks {
                Ok(checks) => all.extend_from_slice(checks),
                Err(why) => doubt = Some(format!("declared checks may be missing: {why}")),
            }
        }
        (all, doubt)
    }

    pub fn receipts(&self) -> PathBuf {
        let settings = self.writer.as_ref().or_else(|| self.chosen().next());
        let path = settings.and_then(|it| or_warn(&it.receipts, "--receipts"));
        path.unwrap_or_else(|| self.home.receipts())
    }

    /// That of the plugin which writes this ledger.
    pub fn anchor_dir(&self) -> Option<PathBuf> {
        or_warn(&self.writer.as_ref()?.anchor_dir, "--anchor-dir")?
    }

    /// A folder that is offline must not keep the ledger from being read.
    fn usable_anchor_dir(&self) -> Option<PathBuf> {
        let folder = self.anchor_dir()?;
        if anchor::read_all(&folder, &self.layout()).is_ok_and(|anchors| !anchors.is_empty()) {
            return Some(folder);
        }
        let folder = folder.display();
        terminal::warn(format!(
            "no anchor can be read in {folder}, so the ledger is not held against one"
        ));
        None
    }

    /// Whether this is a ledger that DSH writes in this home, and not a copy or someone else's.
    pub fn is_homes_ledger(&self) -> bool {
        resolved(&self.ledger) == resolved(&self.home.ledger())
    }

    /// When the plugin was first added to one of the profiles that should write a ledger.
    pub fn installed_at(&self) -> Option<i64> {
        let writers = self.settings.iter().filter(|it| it.writes_ledger);
        writers.filter_map(|it| it.installed_at).min()
    }

    /// When a ledger of this home other than this one was last written.
    pub fn other_ledgers_written_at(&self) -> Option<i64> {
        let own = resolved(&self.ledger);
        let ledgers = self
            .settings
            .iter()
            .filter_map(|it| it.ledger.as_ref().ok());
        let others = ledgers.filter(|ledger| resolved(ledger) != own);
        others.filter_map(|ledger| written_at(ledger)).max()
    }

    /// The names of the profiles that lack the plugin, or have it or its ledger switched off.
    pub fn profiles_without_ledger(&self) -> Vec<String> {
        let writes = |name: &String| {
            (self.settings.iter()).any(|it| it.writes_ledger && it.profile == *name)
        };
        let names = Profile::all_in(&self.home).into_iter().map(|it| it.name);
        names.filter(|name| !writes(name)).collect()
    }

    pub fn layout(&self) -> Layout {
        Layout::new(&self.ledger)
    }

    pub fn secret(&self) -> PathBuf {
        (self.given_secret.clone()).unwrap_or_else(|| self.home.secret())
    }

    /// The ledger, to be read under its secret if that is here and under `pins`.
    pub fn source(&self, pins: Pins) -> Result<Source, ledger::Error> {
        Source::open(&self.ledger, self.known(pins), &self.home)
    }

    /// What the flags say, and the plugin's anchors unless they name others.
    pub fn known(&self, pins: Pins) -> Known {
        let mut known = self.given(pins);
        known.anchor_dir = known.anchor_dir.or_else(|| self.usable_anchor_dir());
        known
    }

    pub fn given(&self, pins: Pins) -> Known {
        Known {
            secret: self.given_secret.clone(),
            doubts_indexes: !pins.checkpoints.is_empty() || pins.anchor_dir.is_some(),
            key: pins.key,
            checkpoints: pins.checkpoints,
            anchor_dir: pins.anchor_dir,
            witnesses: Vec::new(),
        }
    }

    /// The hashing of the plugin that writes this ledger.
    pub fn hashing(&self) -> Hashing {
        self.writer
            .as_ref()
            .map(|it| it.hashing)
            .unwrap_or_default()
    }

    /// For the commands that write a record of their own.
    pub fn writer_options(&self) -> WriterOptions {
        WriterOptions {
            layout: self.layout(),
            secret_path: self.secret(),
            segment_bytes: (self.writer.as_ref())
                .map_or(DEFAULT_SEGMENT_BYTES, |it| it.segment_bytes),
            greeting: None,
        }
    }
}

fn unknown(file: &str, why: &str) -> Failure {
    Failure::cannot_tell(format!(
        "cannot tell where the {file} is; name it with --{file}. {why}"
    ))
}

fn or_warn<T: Clone>(setting: &Setting<T>, flag: &str) -> Option<T> {
    let warn = |why: &String| terminal::warn(format!("{why}; give {flag}"));
    setting.clone().inspect_err(warn).ok()
}
