//! The language of a source file, and of a tool that checks only one.

use std::collections::HashMap;
use std::sync::LazyLock;

use strum::VariantArray;

use super::{List, catalog};
use crate::identifier::fixed_words;
use crate::paths::extension;

fixed_words! {
    /// Languages that share their tools are one here.
    pub enum Language {
        C,
        Dart,
        Dotnet,
        Elixir,
        Go,
        #[serde(rename = "javascript")]
        #[strum(serialize = "javascript")]
        JavaScript,
        Jvm,
        Php,
        Python,
        Ruby,
        Rust,
        Shell,
        Swift,
    }
}

/// Runners that stand among one language's tools, and drive a whole program or read many languages.
const OF_ANY_LANGUAGE: List = List(
    "playwright cypress webdriver cucumber hardhat prettier dprint ctest meson platformio \
     xcodebuild msbuild pester script-analyzer sphinx python-build test-runner",
);

impl Language {
    /// `None` for a data file, and for a language that no tool of the catalog is tied to.
    pub fn of_file(path: &str) -> Option<Self> {
        let extension = extension(path)?.to_ascii_lowercase();
        (Self::VARIANTS.iter().copied()).find(|language| language.extensions().has(&extension))
    }

    /// The language of the package that a file of this name defines.
    pub fn of_manifest(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"package.json" | b"deno.json" => Self::JavaScript,
            b"pyproject.toml" | b"setup.py" | b"requirements.txt" => Self::Python,
            b"Cargo.toml" => Self::Rust,
            b"go.mod" => Self::Go,
            b"pom.xml" | b"build.gradle" | b"build.gradle.kts" | b"build.sbt" => Self::Jvm,
            b"Gemfile" => Self::Ruby,
            b"composer.json" => Self::Php,
            b"mix.exs" => Self::Elixir,
            b"pubspec.yaml" => Self::Dart,
            b"Package.swift" => Self::Swift,
            _ if name.ends_with(b".csproj") || name.ends_with(b".fsproj") => Self::Dotnet,
            _ => return None,
        })
    }

    /// `None` for a runner that may check any language, such as `make`.
    pub fn of_runner(runner: &str) -> Option<Self> {
        static BY_RUNNER: LazyLock<HashMap<&str, Option<Language>>> = LazyLock::new(|| {
            let mut languages = HashMap::new();
            for (runner, language) in catalog::runner_languages() {
                let known = languages.entry(runner).or_insert(language);
                *known = known.filter(|_| *known == language && !OF_ANY_LANGUAGE.has(runner));
            }
            languages
        });
        *BY_RUNNER.get(runner)?
    }

    fn extensions(self) -> List {
        List(match self {
            Self::C => "c h cc cpp cxx hpp hh",
            Self::Dart => "dart",
            Self::Dotnet => "cs fs vb",
            Self::Elixir => "ex exs erl",
            Self::Go => "go",
            Self::JavaScript => "js mjs cjs jsx ts mts cts tsx vue svelte astro",
            Self::Jvm => "java kt scala groovy",
            Self::Php => "php",
            Self::Python => "py pyi",
            Self::Ruby => "rb",
            Self::Rust => "rs",
            Self::Shell => "sh bash zsh",
            Self::Swift => "swift",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, *};

    #[test]
    fn a_tool_of_one_language_has_it_and_any_other_has_none() {
        let runners = [
            "pytest",
            "cargo-test",
            "tsc",
            "go-vet",
            "make",
            "playwright",
            "formatter",
        ];
        let expected = [
            Some(Python),
            Some(Rust),
            Some(JavaScript),
            Some(Go),
            None,
            None,
            None,
        ];
        assert_eq!(runners.map(Language::of_runner), expected);
    }

    #[test]
    fn a_source_file_has_its_language_and_a_data_file_has_none() {
        let paths = [
            "web/Cart.TSX",
            "a.py",
            "cart.json",
            "Makefile",
            "src.rs/notes",
        ];
        let expected = [Some(JavaScript), Some(Python), None, None, None];
        assert_eq!(paths.map(Language::of_file), expected);
    }
}
