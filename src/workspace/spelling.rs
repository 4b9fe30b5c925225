//! The names under which git stores a folder's entries, where the file system takes several spellings
//! of a name for the same file: other letter case, or accents that are separate characters.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::listing::Listed;
use super::repository::Repository;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spelling {
    /// Git keeps the case that the index has. It compares only ASCII letters in that way.
    ignores_case: bool,
    /// Git joins each letter with its accents, as it does on macOS.
    precomposes: bool,
}

impl Spelling {
    /// `None` where git takes each name as it is listed.
    pub fn of(repository: &Repository) -> Option<Self> {
        let is_set = |key| repository.flag(key) == Some(true);
        Some(Self {
            ignores_case: is_set("core.ignoreCase"),
            precomposes: is_set("core.precomposeUnicode"),
        })
        .filter(|it| it.ignores_case || it.precomposes)
    }

    /// The listing with git's names and in their order, or `None` if no name differs. `tracked` are
    /// the folder's names in the index.
    ///
    /// The settings travel with a copy of the repository to other file systems, so a name is replaced
    /// only if `leads_to_a_file` finds one under the new name too.
    pub fn respell<'a>(
        self,
        listed: &[Listed],
        tracked: impl Iterator<Item = &'a [u8]>,
        leads_to_a_file: impl Fn(&[u8]) -> bool,
    ) -> Option<Vec<Listed>> {
        let is_listed = |name: &[u8]| listed.binary_search_by(|it| (*it.name).cmp(name)).is_ok();
        let (present, absent): (Vec<_>, Vec<_>) = tracked.partition(|name| is_listed(name));
        if absent.is_empty() && listed.iter().all(|it| it.name.is_ascii()) {
            return None;
        }
        let present = HashSet::<_>::from_iter(present);
        let absent = HashMap::<_, _>::from_iter(absent.into_iter().map(|it| (self.key(it), it)));
        let mut new_names = HashSet::new();
        let mut new_name = |name: &[u8]| {
            let new: Arc<[u8]> = match absent.get(&self.key(name)) {
                _ if present.contains(name) => return None,
                Some(&tracked) => tracked.into(),
                None => self.composed(name).into(),
            };
            (!is_listed(&new) && leads_to_a_file(&new) && new_names.insert(Arc::clone(&new)))
                .then_some(new)
        };
        let mut respelled = Vec::from_iter(listed.iter().map(|it| Listed {
            name: new_name(&it.name).unwrap_or_else(|| Arc::clone(&it.name)),
            kind: it.kind,
        }));
        respelled.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        (!new_names.is_empty()).then_some(respelled)
    }

    fn composed(self, name: &[u8]) -> Vec<u8> {
        match str::from_utf8(name) {
            Ok(name) if self.precomposes => {
                gix::utils::str::precompose(name.into()).bytes().collect()
            }
            _ => name.to_vec(),
        }
    }

    /// Equal for all names that git takes for the same.
    fn key(self, name: &[u8]) -> Vec<u8> {
        let mut key = self.composed(name);
        if self.ignores_case {
            key.make_ascii_lowercase();
        }
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOWS: Spelling = Spelling {
        ignores_case: true,
        precomposes: false,
    };
    const MACOS: Spelling = Spelling {
        precomposes: true,
        ..WINDOWS
    };

    fn names(spelling: Spelling, listed: &str, tracked: &str, is_same_file: bool) -> String {
        let kind = std::fs::metadata(".").unwrap().file_type();
        let listed = Vec::from_iter(listed.split(' ').map(|name| Listed {
            name: name.as_bytes().into(),
            kind,
        }));
        let tracked = tracked.split_whitespace().map(str::as_bytes);
        let respelled = spelling.respell(&listed, tracked, |_| is_same_file);
        let listed = respelled.unwrap_or(listed);
        Vec::from_iter(listed.iter().map(|it| str::from_utf8(&it.name).unwrap())).join(" ")
    }

    #[test]
    fn a_tracked_name_keeps_the_case_of_the_index() {
        assert_eq!(names(WINDOWS, "New Z.py a", "a z.py", true), "New a z.py");
        assert_eq!(names(WINDOWS, "Ä.py", "ä.py", true), "Ä.py");
    }

    #[test]
    fn accents_are_joined_in_tracked_and_new_names() {
        assert_eq!(names(MACOS, "CAFe\u{301} u\u{308}", "café", true), "café ü");
        assert_eq!(names(WINDOWS, "u\u{308}", "ü", true), "u\u{308}");
        assert_eq!(names(MACOS, "u\u{308}", "u\u{308}", true), "u\u{308}");
    }

    #[test]
    fn names_of_different_files_stay_apart() {
        assert_eq!(names(MACOS, "A u\u{308}", "a ü", false), "A u\u{308}");
        assert_eq!(
            names(MACOS, "A a u\u{308} ü", "a ü", true),
            "A a u\u{308} ü"
        );
    }
}
