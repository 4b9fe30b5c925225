//! The plugin's config, checked and with its defaults filled in.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::checks::DeclaredCheck;
use crate::digest::Hashing;
use crate::dsh::home::Home;
use crate::text::Safe;

pub const DEFAULT_SEGMENT_BYTES: u64 = 32 << 20;

const RECEIPT_PLUGIN: &str = "dsh-verification-receipt";
const AUDIT_PLUGIN: &str = "qiushi-dsh-evidence-audit";

/// Another plugin that the host loads.
#[derive(Debug)]
pub struct Plugin {
    pub name: String,
    /// The `outputPath` of its config.
    pub output_path: Option<PathBuf>,
}

/// A file is `None` when it is switched off.
#[derive(Clone, Debug)]
pub struct Config {
    /// With the ledger and the secret where the plugin keeps them.
    pub home: Home,
    pub receipts: Option<PathBuf>,
    pub evidence: Option<Evidence>,
    pub checks: Vec<DeclaredCheck>,
    pub reads_work_trees: bool,
    pub shows_in_web: bool,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub ledger: PathBuf,
    pub hashing: Hashing,
    pub chunks: Chunks,
    pub secret: PathBuf,
    pub anchor_dir: Option<PathBuf>,
    pub segment_bytes: u64,
}

/// How `assistant/chunk` events are recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chunks {
    /// One record for each run of them.
    #[default]
    Folded,
    Each,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{key}: {cause}")]
    Key { key: String, cause: String },
    #[error(
        "config.outputPath: there are two files; use config.receipts.outputPath for the receipts \
         and config.evidence.outputPath for the ledger"
    )]
    TopLevelOutputPath,
    #[error("config.{0} and config.{1} name the same file; each needs its own")]
    SameFile(&'static str, &'static str),
}

// YAML reads a key with nothing after it as null, so every key is an `Option`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping")]
struct Written {
    receipts: Option<WrittenReceipts>,
    evidence: Option<WrittenEvidence>,
    checks: Option<Vec<DeclaredCheck>>,
    workspace: Option<Switch>,
    web: Option<Switch>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping")]
struct Switch {
    enabled: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a mapping")]
struct WrittenReceipts {
    enabled: Option<bool>,
    output_path: Option<AbsolutePath>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a mapping")]
struct WrittenEvidence {
    enabled: Option<bool>,
    output_path: Option<AbsolutePath>,
    hashing: Option<Hashing>,
    chunks: Option<Chunks>,
    secret_path: Option<AbsolutePath>,
    anchor_dir: Option<AbsolutePath>,
    segment_bytes: Option<SegmentBytes>,
}

#[derive(Deserialize)]
#[serde(try_from = "PathBuf")]
struct AbsolutePath(PathBuf);

impl TryFrom<PathBuf> for AbsolutePath {
    type Error = String;

    fn try_from(path: PathBuf) -> Result<Self, String> {
        if path.is_absolute() {
            Ok(Self(path))
        } else {
            Err(format!("expected an absolute path, not {path:?}"))
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct SegmentBytes(u64);

impl TryFrom<serde_json::Value> for SegmentBytes {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        (value.as_u64().filter(|&bytes| bytes > 0).map(Self))
            .ok_or_else(|| format!("expected a whole number of bytes above 0, not {value}"))
    }
}

impl Config {
    /// Reads the config's JSON text. No file is touched.
    pub fn parse(json: &str, home: &Home) -> Result<Self, ConfigError> {
        let Written {
            receipts,
            evidence,
            checks,
            workspace,
            web,
        } = read(json)?;
        let (receipts, evidence) = (receipts.unwrap_or_default(), evidence.unwrap_or_default());
        let or = |path: Option<AbsolutePath>, default| path.map_or(default, |path| path.0);
        let ledger = or(evidence.output_path, home.ledger());
        let secret = or(evidence.secret_path, home.secret());
        Ok(Self {
            home: home.clone().with_files(ledger.clone(), secret.clone()),
            checks: checks.unwrap_or_default(),
            reads_work_trees: workspace.unwrap_or_default().enabled != Some(false),
            shows_in_web: web.unwrap_or_default().enabled != Some(false),
            receipts: (receipts.enabled != Some(false))
                .then(|| or(receipts.output_path, home.receipts())),
            evidence: (evidence.enabled != Some(false)).then(|| Evidence {
                ledger,
                hashing: evidence.hashing.unwrap_or_default(),
                chunks: evidence.chunks.unwrap_or_default(),
                secret,
                anchor_dir: evidence.anchor_dir.map(|path| path.0),
                segment_bytes: (evidence.segment_bytes).map_or(DEFAULT_SEGMENT_BYTES, |n| n.0),
            }),
        })
    }

    /// Switches off each file that a community plugin in the same host writes too, and returns a
    /// line for the user about each.
    pub fn yield_to(&mut self, plugins: &[Plugin], home: &Home) -> Vec<String> {
        let writes = |name: &str, default: PathBuf, ours: &Path| {
            let mut theirs = plugins.iter().filter(|plugin| plugin.name == name);
            theirs.any(|plugin| plugin.output_path.as_ref().unwrap_or(&default) == ours)
        };
        let advice = |name: &str, file: &Path| {
            format!(
                "{name} writes {} too, so dsh-receipts leaves that file alone. \
                 Run: dsh plugin --profile PROFILE remove {name}",
                Safe(file.display())
            )
        };
        let receipts = (self.receipts)
            .take_if(|path| writes(RECEIPT_PLUGIN, home.receipts(), path))
            .map(|path| advice(RECEIPT_PLUGIN, &path));
        let evidence = (self.evidence)
            .take_if(|evidence| writes(AUDIT_PLUGIN, home.ledger(), &evidence.ledger))
            .map(|evidence| advice(AUDIT_PLUGIN, &evidence.ledger));
        receipts.into_iter().chain(evidence).collect()
    }

    /// Refuses one file under two keys, however the two paths are spelled. This reads the disk.
    pub fn check_distinct_files(&self) -> Result<(), ConfigError> {
        let evidence = self.evidence.as_ref();
        let files = [
            ("receipts.outputPath", self.receipts.as_ref()),
            ("evidence.outputPath", evidence.map(|it| &it.ledger)),
            ("evidence.secretPath", evidence.map(|it| &it.secret)),
        ];
        let mut seen: Vec<(&str, PathBuf)> = Vec::new();
        for (key, path) in files {
            let Some(file) = path.map(|path| resolved(path)) else {
                continue;
            };
            if let Some(&(other, _)) = seen.iter().find(|(_, earlier)| *earlier == file) {
                return Err(ConfigError::SameFile(other, key));
            }
            seen.push((key, file));
        }
        Ok(())
    }
}

fn read(json: &str) -> Result<Written, ConfigError> {
    let refuse = |key: String, cause: String| ConfigError::Key {
        key: format!("config.{key}").trim_end_matches('.').to_owned(),
        cause,
    };
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|error| refuse(String::new(), error.to_string()))?;
    // Serde would read a list as a struct's fields in order.
    let sections = [
        ("", &value),
        ("receipts", &value["receipts"]),
        ("evidence", &value["evidence"]),
        ("workspace", &value["workspace"]),
    ];
    if let Some((key, _)) = sections.iter().find(|(_, section)| section.is_array()) {
        return Err(refuse(
            (*key).to_owned(),
            "expected a mapping, not a list".into(),
        ));
    }
    let mut checks = value["checks"].as_array().into_iter().flatten();
    if let Some(index) = checks.position(|check| !check.is_object()) {
        let cause = "expected a mapping such as { command: make ci, categories: [test] }";
        return Err(refuse(format!("checks[{index}]"), cause.into()));
    }
    if value.get("outputPath").is_some() {
        return Err(ConfigError::TopLevelOutputPath);
    }
    serde_path_to_error::deserialize::<_, Option<Written>>(&value)
        .map(Option::unwrap_or_default)
        .map_err(|error| refuse(error.path().to_string(), error.inner().to_string()))
}

/// `path` with its links and `..` resolved, although its last parts may not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == std::path::Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    real
}
