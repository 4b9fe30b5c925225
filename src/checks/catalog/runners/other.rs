//! The JVM, .NET, Ruby, PHP, Elixir, Dart, and tools of no one language.

use crate::checks::Category::*;
use crate::checks::catalog::runner::{Runner, entry};
use crate::checks::output::Tool::*;

const DOTNET: &str = "-c -f -r -o -v -l --runtime --results-directory --collect";

#[rustfmt::skip]
pub const RUNNERS: &[Runner] = &[
    entry("javac", Build, "javac|kotlinc|scalac|groovyc").needs_operand(),
    entry("ktlint", Lint, "ktlint|detekt|checkstyle|clj-kondo").rewrites_with("-F --format --auto-correct"),
    entry("scalafmt", Lint, "scalafmt").formats_unless("--check --test"),

    entry("dotnet-test", Test, "dotnet test|vstest").prints(&[DotnetTest, DotnetBuild]).idle("--list-tests -t").valued(DOTNET),
    entry("dotnet-build", Build, "dotnet build|publish|pack|msbuild").prints(&[DotnetBuild]).valued(DOTNET),
    entry("dotnet-format", Lint, "dotnet format|csharpier").formats_unless("--verify-no-changes --check check").modes("whitespace style analyzers format check"),
    entry("msbuild", Build, "msbuild|xbuild").prints(&[DotnetBuild]).idle("-t:Clean /t:Clean -t:Restore /t:Restore"),
    entry("pester", Test, "invoke-pester").lenient_unless("-CI -EnableExit"),
    entry("script-analyzer", Lint, "invoke-scriptanalyzer").lenient_unless("-EnableExit"),

    entry("rspec", Test, "rspec|parallel_rspec").prints(&[Rspec, Coverage]).idle("--dry-run --init -v").valued("-f -r -I --seed --order").filters("-e -t --example --tag --only-failures --next-failure"),
    entry("ruby", Check, "ruby|perl").needs("-c -wc -cw").valued("-I -r"),
    entry("rubocop", Lint, "rubocop|standardrb").idle("--show-cops --auto-gen-config --init -V -v -L").valued("-c -f").rewrites_with("-a -A -x --autocorrect --autocorrect-all --auto-correct --fix"),
    entry("ruby-lint", Lint, "brakeman|reek|erb_lint|erblint|haml-lint|slim-lint").lenient_with("--no-exit-on-warn"),
    entry("sorbet", Typecheck, "srb tc|typecheck"),
    entry("steep", Typecheck, "steep check"),
    entry("ruby-build", Build, "gem|jekyll build"),

    entry("phpunit", Test, "phpunit|paratest|simple-phpunit").prints(&[Phpunit]).idle("--list-tests --list-suites --list-groups --generate-configuration --migrate-configuration").valued("-c -d").filters("--group --testsuite --exclude-group"),
    entry("pest", Test, "pest").prints(&[Phpunit]).idle("--init --list-tests").filters("--group --testsuite --dirty"),
    entry("artisan-test", Test, "artisan|sail test|dusk").prints(&[Phpunit]).idle("--list-tests").filters("--group --testsuite"),
    entry("php-test", Test, "codecept|phpspec run"),
    entry("php-test", Test, "behat").idle("--dry-run --init"),
    entry("php", Check, "php").needs("-l"),
    entry("phpstan", Typecheck, "phpstan|psalm").idle("clear-result-cache --init --generate-baseline").modes("analyse analyze").valued("-c -l --level --memory-limit"),
    entry("phpcs", Lint, "phpcs|phpmd|parallel-lint").idle("-i"),
    entry("php-cs-fixer", Lint, "php-cs-fixer check"),
    entry("php-cs-fixer", Lint, "php-cs-fixer fix").formats_unless("--dry-run"),
    entry("pint", Lint, "pint").formats_unless("--test"),

    entry("mix-test", Test, "mix test|coveralls").prints(&[ExUnit]).valued("--seed --max-cases").filters("--failed --stale"),
    entry("mix-compile", Build, "mix compile|release"),
    entry("mix-format", Lint, "mix format").formats_unless("--check-formatted"),
    entry("credo", Lint, "mix credo|sobelow").lenient_with("--mute-exit-status"),
    entry("dialyzer", Typecheck, "mix|rebar3 dialyzer").idle("--plt").lenient_with("--ignore-exit-status"),
    entry("rebar3", Test, "rebar3 eunit|ct"),
    entry("rebar3", Build, "rebar3 compile"),

    entry("dart-test", Test, "dart|flutter test").valued("-r -j -d").filters("-n -N -t --name --plain-name --tags"),
    entry("dart-analyze", Lint, "dart|flutter analyze"),
    entry("dart-format", Lint, "dart|flutter format").formats_unless("--set-exit-if-changed").valued("-o -l"),
    entry("dart-build", Build, "dart|flutter build|compile"),

    entry("toolchain", Test, "cabal|stack|dune|gleam|forge|nimble|crystal|dub|lake|scarb|sui|elm|dbt|terraform|tofu|helm|opa|scala-cli|moon test|runtest|spec|unittest"),
    entry("toolchain", Build, "cabal|stack|dune|gleam|forge|nimble|crystal|dub|lake|scarb|elm|dbt|nix|zola|sam|buf|typst|scala-cli|arduino-cli|idf.py|colcon|goreleaser build|compile|make"),
    entry("test-runner", Test, "bats|shellspec|busted|prove|elm-test").idle("--count --init --list"),
    entry("shell", Check, "bash|sh|zsh|dash|ksh|fish").needs("-n --no-execute"),
    entry("luac", Check, "luac").needs("-p"),
    entry("shellcheck", Lint, "shellcheck").idle("-V --list-optional").valued("-s -S -e -f"),
    entry("shfmt", Lint, "shfmt").needs("-d -l").only_rewrites_with("-w").valued("-i").lenient_unless("-d"),
    entry("markdownlint", Lint, "markdownlint|markdownlint-cli|markdownlint-cli2|mdl").valued("-c"),
    entry("linter", Lint, "yamllint|actionlint|hadolint|tflint|ansible-lint|cfn-lint|luacheck|selene|hlint|vale|codespell|typos|cspell|zizmor|gdlint").rewrites_with("--fix -w --write-changes"),
    entry("linter", Lint, "helm|buf|sqlfluff|spectral|redocly|taplo|pod lint"),
    entry("formatter", Lint, "terraform|tofu|forge|taplo|gleam fmt|format").formats_unless("-check --check"),
    entry("formatter", Lint, "stylua|nixfmt|alejandra|mdformat").formats_unless("--check"),
    entry("nix", Check, "nix flake check"),
    entry("validator", Check, "ansible-playbook").needs("--syntax-check"),
    entry("validator", Check, "nginx").needs("-t"),
    entry("docker-build", Build, "docker|podman compose|buildx|image build").valued("-f -t -p").idle("--check"),
    entry("docker-build", Build, "docker|podman|docker-compose build").valued("-f -t -p").idle("--check"),
    entry("hugo", Build, "hugo").idle("server serve new version mod env config list gen").modes("build"),
    entry("latex", Build, "latexmk|pdflatex|xelatex|lualatex|tectonic").idle("-c -C -pvc"),
];
