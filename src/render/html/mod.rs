//! The HTML report: one file that loads nothing.
//!
//! Every text from outside travels as JSON, and the page's script puts it into text nodes only.

mod chinese;
mod integrity;
mod page;
mod projects;
mod rows;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub use integrity::Options;
pub use page::Page;

use crate::digest::Digest;

/// Stands near the start of every report.
pub const SIGNATURE: &str = r#"<meta name="generator" content="dsh-receipts""#;

const TEMPLATE: &str = include_str!("assets/page.html");
const STYLE: &str = include_str!("assets/page.css");
/// Each module comes after those that it imports.
const MODULES: [&str; 12] = [
    include_str!("assets/data.js"),
    include_str!("assets/address.js"),
    include_str!("assets/place.js"),
    include_str!("assets/dom.js"),
    include_str!("assets/integrity.js"),
    include_str!("assets/chart.js"),
    include_str!("assets/turns.js"),
    include_str!("assets/opened.js"),
    include_str!("assets/sessions.js"),
    include_str!("assets/matching.js"),
    include_str!("assets/filters.js"),
    include_str!("assets/page.js"),
];

impl Page {
    pub fn to_html(&self) -> String {
        let script = script();
        let policy = format!(
            "default-src 'none'; style-src '{}'; script-src '{}'; base-uri 'none'; \
             form-action 'none'; require-trusted-types-for 'script'",
            policy_hash(STYLE),
            policy_hash(&script),
        );
        // Without `<`, no string can end its element or open a comment.
        let data = serde_json::to_string(self).expect("a page has string keys");
        let data = data.replace('<', "\\u003c");
        let scripts = format!(
            r#"<script type="application/json" id="data">{data}</script><script type="module">{script}</script>"#
        );
        // The data goes in last, so that it is never searched for a placeholder.
        TEMPLATE
            .replacen("default-src 'self'", &policy, 1)
            .replacen(
                r#"<link rel="stylesheet" href="page.css">"#,
                &format!("<style>{STYLE}</style>"),
                1,
            )
            .replacen(
                r#"<script type="module" src="page.js"></script>"#,
                &scripts,
                1,
            )
    }
}

/// The modules as one, in which they need no imports.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let lines: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    lines.join("\n")
}

fn policy_hash(text: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Digest::sha256(text).bytes()))
}
