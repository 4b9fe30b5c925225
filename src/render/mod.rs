//! How results are shown: the words for them, blocks of text for a terminal, and the HTML report.

pub mod headline;
pub mod html;
mod markdown;
pub mod phrase;
pub mod receipt;
pub mod status;
pub mod tested;
pub mod text;
pub mod words;
