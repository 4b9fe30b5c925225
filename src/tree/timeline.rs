//! The samples that were taken of each work tree, and what they say about a stretch of time.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::diff::Comparison;
use super::{File, Folder, Node, Span, TreePath, View, below};
use crate::path_kind::FileKind;
use crate::project_file::ProjectFile;

/// One reading of a work tree. Each file was read at some time in between.
#[derive(Clone, Debug)]
pub struct Sample {
    pub began: i64,
    pub ended: i64,
    /// Without what `project` ignores.
    pub code: Arc<Folder>,
    pub project: Arc<ProjectFile>,
    /// How many entries it does not share with the sample before it.
    pub new_entries: usize,
    /// When git last moved the work tree to another commit.
    pub checked_out_at: Option<i64>,
}

#[derive(Debug, Default)]
pub struct Timeline {
    /// Oldest first.
    pub samples: VecDeque<Sample>,
    /// The git folder that linked work trees have in common.
    pub repository: PathBuf,
    /// It was no longer there when it was last asked for.
    pub is_gone: bool,
}

/// Where a path leads that a session named.
#[derive(Clone, Debug)]
pub struct Place {
    /// With its links resolved.
    pub real: PathBuf,
    /// The root of the innermost work tree around it, and its path in that.
    pub in_tree: Option<(PathBuf, TreePath)>,
    /// How many of its last parts were not on the disk when it was last looked for.
    pub missing_parts: usize,
}

/// All that is known of work trees.
#[derive(Debug, Default)]
pub struct Trees {
    pub places: HashMap<String, Place>,
    /// By root.
    pub timelines: HashMap<PathBuf, Timeline>,
}

impl Trees {
    /// The root of the work tree that `named` lies in, and its path there.
    pub fn locate(&self, named: &str) -> Option<(&Path, &[u8])> {
        let (root, path) = self.places.get(named)?.in_tree.as_ref()?;
        Some((root, path))
    }

    /// The project file in the last sample of a work tree.
    pub fn project(&self, root: &Path) -> Option<&Arc<ProjectFile>> {
        Some(&self.timelines.get(root)?.samples.back()?.project)
    }

    /// Each project file that declares checks, with each name that sessions have for its root.
    pub fn declaring_projects(&self) -> Vec<(String, Arc<ProjectFile>)> {
        let declaring = |root: &Path| {
            self.project(root)
                .filter(|it| !it.suite.commands.is_empty())
        };
        if !self.timelines.keys().any(|root| declaring(root).is_some()) {
            return Vec::new();
        }
        let named = self.places.iter().filter_map(|(named, place)| {
            let (root, path) = place.in_tree.as_ref()?;
            let named_root = named.strip_suffix(&*String::from_utf8_lossy(path))?;
            Some((named_root.trim_end_matches('/'), declaring(root)?))
        });
        let named = BTreeMap::from_iter(named).into_iter();
        named
            .map(|(root, project)| (root.to_owned(), Arc::clone(project)))
            .collect()
    }

    /// Whether the project file of its work tree ignores the path `named`.
    pub fn ignores(&self, named: &str) -> bool {
        (self.locate(named))
            .is_some_and(|(root, path)| self.project(root).is_some_and(|it| it.ignores(path)))
    }
}

/// A file that one sample found other than the one before. Its content may be the same.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub old: Option<File>,
    pub new: Option<File>,
    pub at: Span,
    /// When the sample began that still had the old file.
    pub since: i64,
}

/// The samples around a stretch of time.
pub struct Window<'a> {
    /// The last that ended before it, if there is one.
    pub before: Option<&'a Sample>,
    /// Those after that, up to the first that began after the stretch.
    pub later: Vec<&'a Sample>,
    start: i64,
}

impl Timeline {
    /// `None` until a sample has begun after `end`.
    pub fn window(&self, start: i64, end: i64) -> Option<Window<'_>> {
        let samples = &self.samples;
        let last = samples.partition_point(|sample| sample.began <= end);
        let first = samples.partition_point(|sample| sample.ended < start);
        let first = first.min(last);
        (last < samples.len()).then(|| Window {
            before: first.checked_sub(1).map(|before| &samples[before]),
            later: samples.range(first..=last).collect(),
            start,
        })
    }
}

impl Window<'_> {
    pub fn after(&self) -> &Arc<Folder> {
        &self.later[self.later.len() - 1].code
    }

    /// All the time in which the changes that it shows were made, as far as that bears on the stretch.
    pub fn span(&self) -> Span {
        Span {
            from: self.before.map_or(i64::MIN, |before| before.began),
            to: self.later[self.later.len() - 1].ended,
        }
    }

    /// The changes of each file, oldest first. With no sample before the stretch, a file that changed
    /// since its start had [`File::unknown`] before, and one that was deleted is not seen.
    pub fn changes(&self, view: View) -> BTreeMap<TreePath, Vec<Change>> {
        let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (earlier, sample) in self.steps() {
            let Some(earlier) = earlier else {
                let mut found = |path: &TreePath, node: &Node| {
                    if let Node::File(file) = node {
                        let change = Change {
                            old: Some(File {
                                kind: file.kind,
                                is_tracked: file.is_tracked || file.kind == FileKind::Code,
                                ..File::unknown()
                            }),
                            new: Some(*file),
                            at: file.stamp.changed,
                            since: i64::MIN,
                        };
                        changes.insert(path.clone(), vec![change]);
                    }
                };
                changed_since(view, &sample.code, self.start, &mut Vec::new(), &mut found);
                continue;
            };
            for file in Comparison::of(view, &earlier.code, &sample.code, true).files {
                // The samples bound the time too, whatever the file system's clock says.
                let within = |time: i64| time.max(earlier.began).min(sample.ended);
                // A file that has changed since the earlier sample, and is stamped before it, shows
                // that the clock is behind, as a server's may be.
                let is_restamped =
                    (file.old.zip(file.new)).is_some_and(|it| it.0.stamp != it.1.stamp);
                let to = match is_restamped && file.at.to < earlier.began {
                    true => sample.ended,
                    false => within(file.at.to),
                };
                changes.entry(file.path).or_default().push(Change {
                    old: file.old,
                    new: file.new,
                    at: Span {
                        from: within(file.at.from),
                        to,
                    },
                    since: earlier.began,
                });
            }
        }
        changes
    }

    /// The folders that changed after the start, up to the first sample that began after `until`. Each
    /// may have held a file that no sample has.
    pub fn changed_folders(&self, until: i64) -> Vec<(TreePath, Span)> {
        let mut folders = Vec::new();
        for (earlier, sample) in self.steps() {
            match earlier {
                Some(earlier) if earlier.began > until => break,
                Some(earlier) => folders
                    .extend(Comparison::of(View::Code, &earlier.code, &sample.code, true).folders),
                None => {
                    folders.push((Vec::new(), sample.code.state.stamp.changed));
                    let mut found = |path: &TreePath, node: &Node| {
                        if let Node::Folder(folder) = node {
                            folders.push((path.clone(), folder.state.stamp.changed));
                        }
                    };
                    changed_since(
                        View::Code,
                        &sample.code,
                        self.start,
                        &mut Vec::new(),
                        &mut found,
                    );
                }
            }
        }
        folders.retain(|(_, at)| at.to >= self.start);
        folders
    }

    fn steps(&self) -> impl Iterator<Item = (Option<&Sample>, &Sample)> {
        let later = self.later.iter().copied();
        let earlier = [self.before].into_iter().chain(later.clone().map(Some));
        earlier.zip(later)
    }
}

fn changed_since(
    view: View,
    folder: &Folder,
    time: i64,
    path: &mut TreePath,
    found: &mut impl FnMut(&TreePath, &Node),
) {
    for (name, node) in folder.entries_in(view) {
        let (stamp, child) = match node {
            Node::File(file) => (file.stamp, None),
            Node::Folder(child) => (child.state.stamp, Some(child)),
        };
        if stamp.changed.to >= time {
            below(path, name, |path| found(path, node));
        }
        if let Some(child) = child {
            below(path, name, |path| {
                changed_since(view, child, time, path, found)
            });
        }
    }
}
