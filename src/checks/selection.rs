//! What a check runs on, and whether one check covers another.

use super::catalog::names;
use super::{Directory, List};

/// The folders by which a command names all of a project's tests.
const HOLDS_ALL_TESTS: List =
    List("test tests spec specs __tests__ __test__ src lib app dist build pkg cmd internal");
/// Options that pick tests by a mark or a name, and replace such a filter in the runner's config.
const TEST_FILTERS: List = List("-m -k -t --tag");

/// The tool of a check and the part of the code that its words pick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The program with its subcommand, the task or the script. Two tools never share one.
    pub tool: String,
    /// Options that pick another project or configuration, each with its value.
    pub suite: Vec<String>,
    /// Options that turn on what a bare run leaves out.
    pub widened: Vec<String>,
    /// Options that leave something out.
    pub narrowed: Vec<String>,
    /// Files, folders or test names, each with all that lies below it. None stands for everything.
    pub targets: Vec<String>,
}

impl Selection {
    /// Whether this takes in all of `other`, were one tool to run both in `directory`.
    pub fn contains(&self, other: &Self, directory: &Directory) -> bool {
        let all_in = |some: &[String], all: &[String]| some.iter().all(|word| all.contains(word));
        let resolve = |target: &String| directory.join(target);
        let is_covered = |target: Directory| {
            self.targets
                .iter()
                .any(|own| is_below(&target, &resolve(own)))
        };
        self.suite == other.suite
            && all_in(&other.widened, &self.widened)
            && all_in(&self.narrowed, &other.narrowed)
            && (self.targets.is_empty()
                || (!other.targets.is_empty() && other.targets.iter().map(resolve).all(is_covered)))
    }

    /// The option that picks a package of a workspace by its name, and that name without its scope.
    pub fn package(&self) -> Option<(&str, &str)> {
        self.narrowed.iter().find_map(|option| {
            let (name, value) = option.split_once('=')?;
            let is_name = ["--filter", "-F", "--workspace", "workspace"].contains(&name)
                && !value.contains(['.', '{', '[']);
            is_name.then_some((option.as_str(), value.rsplit('/').next()?))
        })
    }

    /// Whether each target is a usual name for all tests. `test/`, `src/**/*.test.ts` and `test.js`
    /// are, and `tests/unit` and `test/cart.js` are not.
    pub fn names_all_tests(&self) -> bool {
        self.targets.iter().all(|path| {
            let folders = path.split(['/', '\\']);
            let mut fixed = folders.take_while(|name| !name.contains(['*', '{']));
            fixed.all(|name| matches!(name, "" | ".") || HOLDS_ALL_TESTS.has(names::stem(name)))
        })
    }

    /// The options that may pick tests which the runner's config leaves out.
    pub fn test_filters(&self) -> impl Iterator<Item = &String> {
        let is_filter = |option: &&String| TEST_FILTERS.entries().any(|it| option.starts_with(it));
        self.narrowed.iter().filter(is_filter)
    }

    /// Whether a bare run of the tool leaves it out.
    pub(super) fn is_beyond_default(&self) -> bool {
        !(self.suite.is_empty() && self.widened.is_empty())
    }
}

/// A file lies below its folder, and a test below its file, class or module.
fn is_below(target: &Directory, above: &Directory) -> bool {
    let (Directory::Known(target), Directory::Known(above)) = (target, above) else {
        return false;
    };
    !above.contains('$')
        && target
            .strip_prefix(above)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.', '[', '#']))
}
