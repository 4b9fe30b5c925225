//! Short names that tell the projects of one page apart.

use std::collections::{BTreeSet, HashMap};

/// For each path, the name of its folder, after as many of the folders above as no other path ends with.
pub fn names<'a>(paths: impl IntoIterator<Item = &'a str>) -> HashMap<&'a str, String> {
    let folders =
        |path: &'a str| Vec::from_iter(path.split(['/', '\\']).filter(|it| !it.is_empty()));
    let paths: HashMap<_, _> = (paths.into_iter().map(|path| (path, folders(path)))).collect();
    let mut sharing = HashMap::<&[&str], usize>::new();
    for folders in BTreeSet::from_iter(paths.values()) {
        for start in 0..folders.len() {
            *sharing.entry(&folders[start..]).or_default() += 1;
        }
    }
    let name = |path: &str, folders: &[&str]| {
        let mut endings = (0..folders.len()).rev().map(|start| &folders[start..]);
        (endings.find(|ending| sharing[ending] == 1))
            .map_or_else(|| path.to_owned(), |it| it.join("/"))
    };
    (paths.iter())
        .map(|(path, folders)| (*path, name(path, folders)))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_as_long_as_it_must_be() {
        let cases = [
            ("/srv/blog", "blog"),
            ("/srv/blog/", "blog"),
            ("/ann/work/shop", "ann/work/shop"),
            ("/bob/work/shop", "bob/work/shop"),
            (r"C:\old\shop", "old/shop"),
            ("/shop", "/shop"),
            ("/", "/"),
        ];
        let names = super::names(cases.map(|(path, _)| path));
        for (path, name) in cases {
            assert_eq!(names[path], name);
        }
    }
}
