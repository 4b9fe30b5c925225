//! How results are shown: the words for them, blocks of text for a terminal, and the HTML report.

pub mod html;
pub mod tested;
pub mod text;
pub mod words;
