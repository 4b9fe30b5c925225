//! DSH's patch files: YAML lists that insert plugin rows, or replace keys of a row with a given id.
//! The rules are those of `applyEntryPatches` in its `cordis-plugin-include`.

use std::path::{Path, PathBuf};

use saphyr::{Scalar, ScanError, Yaml, YamlLoader};
use serde_json::{Map, Value, json};

/// As in DSH, a `!!js` scalar is read as an object with this one key.
const EXPRESSION: &str = "__jsExpr";

/// One plugin as the patches so far leave it.
#[derive(Debug)]
pub struct Row {
    id: Value,
    pub name: Value,
    pub is_disabled: bool,
    pub config: Value,
    /// The file that gave `config`.
    pub file: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum PatchError {
    #[error(transparent)]
    NotYaml(#[from] ScanError),
    #[error("it must be one YAML list of mappings")]
    NotAList,
}

/// The source of a value that DSH computes with JavaScript.
pub fn expression(value: &Value) -> Option<&str> {
    value.get(EXPRESSION)?.as_str()
}

/// Applies the patches in `text`, which came from `file`.
pub fn apply(text: &str, file: &Path, rows: &mut Vec<Row>) -> Result<(), PatchError> {
    for patch in parse(text)? {
        if let Some(inserted) = patch["insert"].as_array() {
            insert(inserted, file, rows);
            continue;
        }
        let is_target = |row: &&mut Row| !row.id.is_null() && row.id == patch["id"];
        let is_named = |row: &&mut Row| patch["name"].is_null() || row.name == patch["name"];
        if let Some(row) = rows.iter_mut().rfind(is_target).filter(is_named) {
            row.take(&patch, file);
        }
    }
    Ok(())
}

fn insert(entries: &[Value], file: &Path, rows: &mut Vec<Row>) {
    for entry in entries {
        let mut row = Row {
            id: entry["id"].clone(),
            name: entry["name"].clone(),
            is_disabled: false,
            config: Value::Null,
            file: file.to_owned(),
        };
        row.take(entry, file);
        rows.push(row);
        if let (Some(true), Some(members)) = (entry["group"].as_bool(), entry["config"].as_array())
        {
            insert(members, file, rows);
        }
    }
}

impl Row {
    fn take(&mut self, keys: &Value, file: &Path) {
        if let Some(disabled) = keys.get("disabled") {
            self.is_disabled = *disabled == true;
        }
        if let Some(config) = keys.get("config") {
            (self.config, self.file) = (config.clone(), file.to_owned());
        }
    }
}

fn parse(text: &str) -> Result<Vec<Value>, PatchError> {
    let mut loader = YamlLoader::<Yaml<'_>>::default();
    // Otherwise the loader drops the tag of a `!!js` scalar.
    loader.early_parse(false);
    saphyr_parser::Parser::new_from_str(text).load(&mut loader, true)?;
    if let Some(error) = loader.error() {
        return Err(error.clone().into());
    }
    let mut documents = loader.into_documents().into_iter().map(to_json);
    match (documents.next(), documents.next()) {
        (Some(Value::Array(patches)), None) if patches.iter().all(Value::is_object) => Ok(patches),
        (None | Some(Value::Null), None) => Ok(Vec::new()),
        _ => Err(PatchError::NotAList),
    }
}

fn to_json(node: Yaml<'_>) -> Value {
    match node {
        Yaml::Representation(text, _, Some(tag))
            if tag.is_yaml_core_schema() && tag.suffix == "js" =>
        {
            json!({ EXPRESSION: text })
        }
        Yaml::Representation(text, style, tag) => {
            match Scalar::parse_from_cow_and_metadata(text.clone(), style, tag.as_ref()) {
                Some(Scalar::Null) => Value::Null,
                Some(Scalar::Boolean(value)) => value.into(),
                Some(Scalar::Integer(value)) => value.into(),
                // JavaScript has one kind of number, so `1e6` is a whole one.
                Some(Scalar::FloatingPoint(value)) => {
                    serde_json::from_str(&value.to_string()).unwrap_or_else(|_| text.into())
                }
                Some(Scalar::String(_)) | None => text.into(),
            }
        }
        Yaml::Sequence(items) => items.into_iter().map(to_json).collect(),
        Yaml::Mapping(members) => {
            let member = |(key, value)| match to_json(key) {
                Value::String(key) => (key, to_json(value)),
                key => (key.to_string(), to_json(value)),
            };
            Map::from_iter(members.into_iter().map(member)).into()
        }
        Yaml::Tagged(_, node) => to_json(*node),
        Yaml::Value(_) | Yaml::Alias(_) | Yaml::BadValue => Value::Null,
    }
}
