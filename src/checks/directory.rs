//! Where a command runs, worked out from the text of `cd` and its kin without touching a disk.

/// A directory as far as the command line tells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Directory {
    /// Normalized, with `/` separators. Either rooted (`/a`, `C:/a`, `~/a`, on Windows `//server/a`) or relative to the
    /// call's working directory, which itself is the empty string.
    Known(String),
    Unknown,
}

/// Longer than any path that an operating system accepts; keeps a run of `cd`s linear.
const MAX_PATH_BYTES: usize = 4096;

impl Default for Directory {
    fn default() -> Self {
        Self::Known(String::new())
    }
}

impl Directory {
    /// The memory that a copy takes.
    pub(super) fn bytes(&self) -> usize {
        self.known().map_or(0, str::len)
    }

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Known(path) => Some(path),
            Self::Unknown => None,
        }
    }

    /// The place that `path` names when read from here.
    #[must_use]
    pub fn join(&self, path: &str) -> Self {
        let path = path.replace('\\', "/");
        let joined = match self {
            _ if root_length(&path) > 0 => path,
            Self::Known(base) if base.is_empty() => path,
            Self::Known(base) => format!("{}/{path}", base.trim_end_matches('/')),
            Self::Unknown => return Self::Unknown,
        };
        if joined.len() > MAX_PATH_BYTES {
            Self::Unknown
        } else {
            Self::Known(normalize(&joined))
        }
    }
}

fn root_length(path: &str) -> usize {
    match path.as_bytes() {
        [b'/', b'/', ..] if cfg!(windows) => 2,
        [b'/', ..] | [b'~'] => 1,
        [b'~', b'/', ..] => 2,
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        _ => 0,
    }
}

fn normalize(path: &str) -> String {
    let (root, rest) = path.split_at(root_length(path));
    let mut parts = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    // The only letter that a root can have is a drive letter, so `c:/` becomes `C:/`.
    format!("{}{}", root.to_ascii_uppercase(), parts.join("/"))
}
