//! Our JSON reader accepts what serde_json does, and writes the canonical form of what that reads.

use dsh_receipts::internal::canonical::{HostString, Parser, canonicalize};
use serde::de::IgnoredAny;
use serde_json::Value;

pub fn check(bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(text) => check_text(text),
        Err(_) => check_host_strings(bytes),
    }
}

fn check_text(text: &str) {
    let mut parser = Parser::lenient();
    let (lenient, strict) = (parser.parse(text), canonicalize(text));
    // Where it builds no value, serde_json takes any depth, any number and lone surrogates.
    let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
    assert_eq!(lenient.is_ok(), is_json);
    let Ok(root) = lenient else {
        return assert!(strict.is_err());
    };
    let canonical = root.canonical();
    if let Ok(strict) = &strict {
        assert_eq!(*strict, canonical);
        assert_eq!(root.is_canonical(), root.source() == canonical);
        let mut parser = Parser::default();
        assert!(parser.parse(strict).unwrap().is_canonical());
    }
    if let Ok(value) = serde_json::from_str::<Value>(text) {
        assert_eq!(canonical, canonical_form(&value));
        assert_eq!(root.as_str().as_deref(), value.as_str());
        let repeats_a_key = members(text) > members(&canonical);
        assert_eq!(strict.is_err(), repeats_a_key);
    }
}

/// RFC 8785, section 3.2.
fn canonical_form(value: &Value) -> String {
    match value {
        Value::Number(number) => (ryu_js::Buffer::new().format(number.as_f64().unwrap())).into(),
        Value::Array(items) => {
            let items = Vec::from_iter(items.iter().map(canonical_form));
            format!("[{}]", items.join(","))
        }
        Value::Object(object) => {
            let mut keys = Vec::from_iter(object.keys().map(String::as_str));
            keys.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
            let member = |key| format!("{}:{}", Value::from(key), canonical_form(&object[key]));
            let members = Vec::from_iter(keys.into_iter().map(member));
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}

/// The members of all objects in a JSON text, counted as the colons outside its strings.
fn members(json: &str) -> usize {
    let unescaped = json.replace(r"\\", "").replace(r#"\""#, "");
    let outside = unescaped.split('"').step_by(2);
    outside.map(|text| text.matches(':').count()).sum()
}

/// A JavaScript string is written as the canonical form of its code units, each spelled as an escape.
fn check_host_strings(bytes: &[u8]) {
    let narrow = Vec::from_iter(bytes.iter().copied().map(u16::from));
    let wide = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes));
    for (string, units) in [
        (HostString::Latin1(bytes), &narrow),
        (HostString::Utf16(&wide), &wide),
    ] {
        let mut written = String::new();
        string.write_quoted(&mut written);
        let escaped = String::from_iter(units.iter().map(|unit| format!(r"\u{unit:04X}")));
        assert_eq!(written, canonicalize(&format!("\"{escaped}\"")).unwrap());
    }
}
