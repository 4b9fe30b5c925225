//! JavaScript and TypeScript.

use crate::checks::Category::*;
use crate::checks::catalog::Prints;
use crate::checks::catalog::runner::{Runner, entry};
use crate::checks::output::Tool::*;

#[rustfmt::skip]
pub const RUNNERS: &[Runner] = &[
    entry("node-test", Test, "node|tsx").needs("--test").prints(&[NodeTest]).valued("-r --test-concurrency --test-timeout --test-reporter-destination --test-name-pattern").filters("--test-name-pattern --test-skip-pattern --test-only --test-shard"),
    entry("node", Check, "node").needs("--check -c"),
    entry("jest", Test, "jest").prints(&[Jest, Coverage]).idle("--listTests --showConfig --clearCache --init -v").valued("-c -w --maxWorkers --testTimeout").filters("-t -o -f --testPathPattern --testPathPatterns --testPathIgnorePatterns --onlyChanged --onlyFailures --changedSince --selectProjects"),
    entry("vitest", Test, "vitest").prints(&[Vitest, Coverage]).idle("list watch dev init bench -w -v --clearCache").modes("run").valued("-c --pool --environment --maxWorkers").filters("-t --dir"),
    entry("mocha", Test, "mocha|_mocha|ts-mocha").prints(&[Mocha, Coverage]).idle("init --dry-run --list-reporters -w -V").valued("-r -R -t").filters("-g -f --fgrep").lenient_with("--pass-on-failing-test-suite"),
    entry("bun-test", Test, "bun test").prints(&[Bun]).valued("--preload").filters("-t --test-name-pattern"),
    entry("bun-build", Build, "bun build"),
    entry("deno-test", Test, "deno test").prints(&[Deno]).idle("--no-run"),
    entry("deno-check", Typecheck, "deno check"),
    entry("deno-lint", Lint, "deno lint").idle("--rules"),
    entry("deno-fmt", Lint, "deno fmt").formats_unless("--check"),
    entry("deno-compile", Build, "deno compile|bundle"),
    entry("playwright", Test, "playwright test").prints(&[Playwright]).idle("--list").valued("-c -j --workers --retries").filters("-g --last-failed --grep-invert --only-changed"),
    entry("cypress", Test, "cypress run").valued("--browser").filters("--spec -s"),
    entry("karma", Test, "karma start"),
    entry("jasmine", Test, "jasmine").idle("init examples"),
    entry("ava", Test, "ava").idle("-w reset-cache").filters("-m --match"),
    entry("tap", Test, "tap|tape|uvu|qunit"),
    entry("cucumber", Test, "cucumber|cucumber-js").idle("--dry-run -d").filters("--tags -t --name"),
    entry("webdriver", Test, "wdio|nightwatch|testcafe|web-test-runner|wtr").modes("run").idle("config install repl"),
    entry("js-framework", Test, "ng|react-scripts|craco|ember|rstest|vp|detox|hardhat|truffle|stencil test|e2e").delegates(Prints::Delegated),
    entry("js-framework", Lint, "ng|next|expo|vue-cli-service|vp lint").prints(&[Eslint]),
    entry("tsc", Typecheck, "tsc|tsgo|vue-tsc").prints(&[Tsc]).idle("-w -v --init --showConfig --listFilesOnly --clean --dry --all").valued("--pretty --outDir --module --moduleResolution --lib --jsx").filters("-p"),
    entry("svelte-check", Typecheck, "svelte-check").valued("--tsconfig --threshold"),
    entry("astro-check", Typecheck, "astro check"),
    entry("nuxt-typecheck", Typecheck, "nuxi|nuxt typecheck").prints(&[Tsc]),
    entry("flow", Typecheck, "flow check|status"),
    entry("tsd", Typecheck, "tsd"),
    entry("eslint", Lint, "eslint|eslint_d").prints(&[Eslint]).idle("--init --print-config --env-info --inspect-config -v").valued("-c -f -o"),
    entry("oxlint", Lint, "oxlint").idle("--rules --init --print-config -V").valued("-c -D -A -W -f"),
    entry("biome", Lint, "biome check|lint|ci").prints(&[Biome]).rewrites_with("--write --fix --apply --apply-unsafe"),
    entry("biome", Lint, "biome format").prints(&[Biome]).only_rewrites_with("--write --fix"),
    entry("prettier", Lint, "prettier").needs("--check -c -l --list-different").prints(&[Prettier]).only_rewrites_with("--write -w"),
    entry("oxfmt", Lint, "oxfmt").formats_unless("--check --list-different"),
    entry("dprint", Lint, "dprint check"),
    entry("stylelint", Lint, "stylelint").idle("--print-config"),
    entry("js-lint", Lint, "standard|ts-standard|xo|jshint|tslint|htmlhint|knip|lint-staged|publint|depcruise|commitlint|solhint"),
    entry("vite", Build, "vite build").prints(&[Vite]).idle("-w").valued("--mode -c --outDir"),
    entry("js-framework", Build, "next|nuxt|nuxi|astro|ng|nest|gatsby|remix|react-router|react-scripts|craco|vue-cli-service|parcel|rsbuild|rslib|docusaurus|vitepress|storybook|tauri|electron-vite|wxt|ember|stencil|vp|ncc build").prints(&[Vite, Tsc]),
    entry("bundler", Build, "webpack|webpack-cli|rspack|rollup|rolldown|tsup|tsdown|unbuild|babel|swc|electron-builder").idle("serve dev watch init info -w -v").modes("build").valued("-c --mode -o -d"),
    entry("esbuild", Build, "esbuild").idle("--serve"),
    entry("hardhat", Build, "hardhat|truffle compile"),
];
