//! What the installed plugin is told, read from DSH's patch files without running DSH.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::checks::DeclaredCheck;
use crate::digest::Hashing;
use crate::dsh::home::Home;
use crate::dsh::patch::{Row, expression};
use crate::dsh::profile::Profile;
use crate::recorder::config::{Config, DEFAULT_SEGMENT_BYTES};
use crate::render::text::terminal::NAME;

/// An error says why the value is not known.
pub type Setting<T> = Result<T, String>;

/// Those of one row of the plugin.
#[derive(Clone)]
pub struct Settings {
    pub profile: String,
    /// The command line is about this profile.
    pub is_chosen: bool,
    pub installed_at: Option<i64>,
    pub writes_ledger: bool,
    pub hashing: Hashing,
    pub segment_bytes: u64,
    pub ledger: Setting<PathBuf>,
    pub secret: Setting<PathBuf>,
    pub anchor_dir: Setting<Option<PathBuf>>,
    pub receipts: Setting<PathBuf>,
    pub checks: Setting<Vec<DeclaredCheck>>,
}

impl Settings {
    /// Of every profile that has the plugin. The chosen one is `named`, or else the one in whose
    /// folder we run, as under `dsh plugin exec`, or else the one that `program` is installed in.
    /// Where there is no such profile, all are chosen.
    pub fn read_all(
        home: &Home,
        named: Option<&str>,
        program: Option<&Path>,
    ) -> Setting<Vec<Self>> {
        let mut installed = Vec::new();
        for profile in Profile::all_in(home) {
            let configs = match profile.rows_of(NAME, home) {
                Ok(rows) => rows
                    .into_iter()
                    .map(|row| Self::of_row(row, &profile, home))
                    .collect(),
                Err(error) => vec![Self::unknown(&profile, &error)],
            };
            installed.extend((!configs.is_empty()).then_some((profile, configs)));
        }
        let profiles = || installed.iter().map(|(profile, _)| profile);
        let holding = |path: &Path| profiles().find(|profile| profile.holds(path));
        let chosen = match named {
            Some(name) => Some(profiles().find(|it| it.name == name).ok_or_else(|| {
                let folder = home.profiles().join(name);
                format!("--profile: {NAME} is not installed in {}", folder.display())
            })?),
            None => (env::current_dir().ok().and_then(|folder| holding(&folder)))
                .or_else(|| holding(program?)),
        };
        let chosen = chosen.map(|profile| profile.name.clone());
        let all = installed.into_iter().flat_map(|(_, configs)| configs);
        let choose = |settings: Self| Self {
            is_chosen: chosen.as_ref().is_none_or(|name| *name == settings.profile),
            ..settings
        };
        Ok(all.map(choose).collect())
    }

    fn of_row(mut row: Row, profile: &Profile, home: &Home) -> Self {
        let file = row.file.display();
        let mut computed = Vec::new();
        evaluate(&mut row.config, "config", home, &mut computed);
        let writes_ledger = !row.is_disabled && row.config["evidence"]["enabled"] != false;
        // A file that is switched off is still where it was written.
        for switch in ["/evidence/enabled", "/receipts/enabled"] {
            row.config.pointer_mut(switch).map(Value::take);
        }
        let config = match Config::parse(&row.config.to_string(), home) {
            Ok(config) => config,
            Err(error) => return Self::unknown(profile, &format!("{file}: {error}")),
        };
        let evidence = config.evidence.expect("it is switched on");
        let known = |key: &str| match computed.iter().find(|outer| key.starts_with(*outer)) {
            Some(key) => Err(format!("{file}: {key} is JavaScript, which only DSH runs")),
            None => Ok(()),
        };
        Self {
            profile: profile.name.clone(),
            is_chosen: true,
            installed_at: profile.added_at(NAME),
            writes_ledger,
            hashing: evidence.hashing,
            segment_bytes: evidence.segment_bytes,
            ledger: known("config.evidence.outputPath").and(Ok(evidence.ledger)),
            secret: known("config.evidence.secretPath").and(Ok(evidence.secret)),
            anchor_dir: known("config.evidence.anchorDir").and(Ok(evidence.anchor_dir)),
            receipts: known("config.receipts.outputPath")
                .map(|()| config.receipts.expect("it is switched on")),
            checks: known("config.checks").and(Ok(config.checks)),
        }
    }

    fn unknown(profile: &Profile, why: &str) -> Self {
        Self {
            profile: profile.name.clone(),
            is_chosen: true,
            installed_at: profile.added_at(NAME),
            writes_ledger: true,
            hashing: Hashing::default(),
            segment_bytes: DEFAULT_SEGMENT_BYTES,
            ledger: Err(why.to_owned()),
            secret: Err(why.to_owned()),
            anchor_dir: Err(why.to_owned()),
            receipts: Err(why.to_owned()),
            checks: Err(why.to_owned()),
        }
    }
}

/// Puts its path in the place of each `!!js dshHomePath(…)`. The value at a key with any other
/// expression becomes null, and the key is added to `computed`.
fn evaluate(value: &mut Value, key: &str, home: &Home, computed: &mut Vec<String>) {
    if let Some(source) = expression(value) {
        let path = home_path(source, home);
        computed.extend(path.is_none().then(|| key.to_owned()));
        *value = path.into();
    } else if let Some(members) = value.as_object_mut() {
        for (name, member) in members {
            evaluate(member, &format!("{key}.{name}"), home, computed);
        }
    } else if let Some(items) = value.as_array_mut() {
        let mut inner = Vec::new();
        (items.iter_mut()).for_each(|item| evaluate(item, key, home, &mut inner));
        if !inner.is_empty() {
            computed.push(key.to_owned());
            value.take();
        }
    }
}

/// The result of `dshHomePath('a', "b")`, which is how DSH's own patches name a file in its home.
fn home_path(source: &str, home: &Home) -> Option<String> {
    const STRING: &str = r#"'[^'\\]*'|"[^"\\]*""#;
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let call = format!(r"^\s*dshHomePath\((\s*({STRING})\s*,?)*\s*\);?\s*$");
        [&*call, STRING].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [call, string] = &*PATTERNS;
    let arguments = string.find_iter(call.find(source)?.as_str());
    let names = arguments.flat_map(|it| source[it.start() + 1..it.end() - 1].split('/'));
    let path = names
        .filter(|name| !name.is_empty())
        .fold(home.path().to_owned(), |path, name| path.join(name));
    path.into_os_string().into_string().ok()
}
