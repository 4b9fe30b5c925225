//! The fuzz targets. Each takes any bytes, and panics if our parser gets them wrong.

pub mod bash;
pub mod bash_quoting;
pub mod json;
pub mod note;
pub mod pack;
pub mod proof;
pub mod recorded;
mod script;
