//! A first project file, from the manifests and lock files that a project has.

use std::fmt::Write;
use std::path::Path;

use crate::text::shell_word;

/// How the packages of one ecosystem are tested, and prepared in a fresh checkout.
struct Recipe {
    /// The file by which a package is known. The first recipe of each ecosystem that fits is taken.
    marker: &'static str,
    ecosystem: &'static str,
    command: &'static str,
    prepare: &'static str,
}

/// Packages go into the checkout's own environment, `.venv`: an install into the active one would leave
/// that pointing at a folder which is then deleted.
const VENV: &str = "python3 -m venv .venv && .venv/bin/pip install --quiet pytest --editable .";
const VENV_OF_REQUIREMENTS: &str =
    "python3 -m venv .venv && .venv/bin/pip install --quiet pytest --requirement requirements.txt";

/// A recipe's command with the names that Python has on this system.
fn localized(command: &str) -> String {
    match cfg!(windows) {
        true => (command.replace(".venv/bin/", ".venv/Scripts/")).replace("python3 ", "python "),
        false => command.to_owned(),
    }
}

const fn recipe(
    marker: &'static str,
    ecosystem: &'static str,
    command: &'static str,
    prepare: &'static str,
) -> Recipe {
    Recipe {
        marker,
        ecosystem,
        command,
        prepare,
    }
}

const RECIPES: [Recipe; 21] = [
    recipe(
        "pnpm-workspace.yaml",
        "js",
        "pnpm --recursive test",
        "pnpm install --frozen-lockfile",
    ),
    recipe(
        "pnpm-lock.yaml",
        "js",
        "pnpm test",
        "pnpm install --frozen-lockfile",
    ),
    recipe(
        "yarn.lock",
        "js",
        "yarn test",
        "yarn install --frozen-lockfile",
    ),
    recipe(
        "bun.lock",
        "js",
        "bun run test",
        "bun install --frozen-lockfile",
    ),
    recipe("package-lock.json", "js", "npm test", "npm ci"),
    recipe("package.json", "js", "npm test", "npm install"),
    recipe("Cargo.toml", "rust", "cargo test --workspace", ""),
    // Without `-v`, a suite that skips every test prints what a pass prints.
    recipe("go.mod", "go", "go test -v ./...", ""),
    recipe("uv.lock", "python", "uv run pytest", ""),
    recipe(
        "poetry.lock",
        "python",
        "poetry run pytest",
        "poetry install",
    ),
    recipe("pyproject.toml", "python", ".venv/bin/pytest", VENV),
    recipe("setup.py", "python", ".venv/bin/pytest", VENV),
    recipe(
        "requirements.txt",
        "python",
        ".venv/bin/pytest",
        VENV_OF_REQUIREMENTS,
    ),
    recipe("pytest.ini", "python", "pytest", ""),
    recipe("gradlew", "jvm", "./gradlew test", ""),
    recipe("pom.xml", "jvm", "mvn test", ""),
    recipe("mix.exs", "elixir", "mix test", "mix deps.get"),
    recipe(".rspec", "ruby", "bundle exec rspec", "bundle install"),
    recipe("Gemfile", "ruby", "bundle exec rake test", "bundle install"),
    recipe(
        "composer.json",
        "php",
        "vendor/bin/phpunit",
        "composer install",
    ),
    recipe("Package.swift", "swift", "swift test", ""),
];

/// The text of a project file. `folders` may be the roots of packages, the work tree's own first, and
/// `has` says whether a file is at a path.
pub fn suggest(folders: &[String], has: impl Fn(&str) -> bool) -> String {
    let mut found = Vec::<(&str, &Recipe)>::new();
    for folder in folders {
        for recipe in &RECIPES {
            // The command at the root takes in the packages below it, but for Go's modules.
            let is_covered = found.iter().any(|(other, taken)| {
                taken.ecosystem == recipe.ecosystem
                    && (other == folder || other.is_empty() && recipe.ecosystem != "go")
            });
            if !is_covered && has(format!("{folder}/{}", recipe.marker).trim_start_matches('/')) {
                found.push((folder, recipe));
            }
        }
    }
    let quoted = |text: &str| serde_json::json!(text).to_string();
    let (mut text, mut steps) = (String::from("checks:\n"), Vec::new());
    for (folder, recipe) in &found {
        let (command, prepare) = (localized(recipe.command), localized(recipe.prepare));
        let directory = match *folder {
            "" => String::new(),
            folder => format!("directory: {}, ", quoted(folder)),
        };
        let _ = writeln!(
            text,
            "  - {{ command: {command}, {directory}categories: [test] }}"
        );
        steps.extend((!prepare.is_empty()).then(|| match *folder {
            "" => prepare,
            // PowerShell has no subshell, so the step goes back by itself.
            folder => {
                let path = shell_word(Path::new(&format!("./{folder}")));
                format!("cd {path} && {prepare} && cd -")
            }
        }));
    }
    if found.is_empty() {
        text += "  - { command: make test, categories: [test] }  # Put your own command here.\n";
    }
    match &steps[..] {
        [] => text,
        [only] if !only.starts_with("cd ") => format!("{text}prepare: {only}\n"),
        _ => format!("{text}prepare: {}\n", quoted(&steps.join(" && "))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project_file::ProjectFile;

    #[test]
    fn each_package_that_the_root_does_not_reach_gets_a_check() {
        let files = [
            "go.mod",
            "package.json",
            "pnpm-lock.yaml",
            "web/package.json",
            "ab: c/go.mod",
            "ab: c/setup.py",
        ];
        let text = suggest(&["", "web", "ab: c"].map(String::from), |path| {
            files.contains(&path)
        });
        let file = ProjectFile::parse(text.as_bytes());
        let checks = Vec::from_iter(
            file.suite
                .commands
                .iter()
                .map(|it| (&*it.line, &*it.directory)),
        );
        let (pytest, venv) = match cfg!(windows) {
            true => (
                ".venv/Scripts/pytest",
                "python -m venv .venv && .venv/Scripts/pip",
            ),
            false => (".venv/bin/pytest", "python3 -m venv .venv && .venv/bin/pip"),
        };
        let expected = [
            ("pnpm test", ""),
            ("go test -v ./...", ""),
            ("go test -v ./...", "ab: c"),
            (pytest, "ab: c"),
        ];
        assert_eq!(checks, expected);
        assert_eq!(
            file.prepare.unwrap(),
            format!(
                "pnpm install --frozen-lockfile && cd './ab: c' && {venv} install --quiet pytest --editable . && cd -"
            )
        );
    }

    #[test]
    fn every_suggestion_is_a_sound_file() {
        for marker in RECIPES.iter().map(|it| it.marker).chain(["none"]) {
            let text = suggest(&[String::new()], |path| path == marker);
            let file = ProjectFile::parse(text.as_bytes());
            assert!(
                file.error.is_none() && file.suite.commands.len() == 1,
                "{text}"
            );
        }
    }
}
