//! One line for each runner: its name and category, and the modes in which it checks nothing.

use dsh_receipts::internal::checks::analyze;
use dsh_receipts::internal::shell::Shell;

/// `runner category | command`, with `?` after a category whose findings can leave exit code 0.
const CHECKS: &str = "
node-test test | node --import tsx --test src/a.test.ts
node check | node --check a.js
jest test | node --experimental-vm-modules node_modules/jest/bin/jest.js --watchAll=false
vitest test | vitest run --coverage
vitest test | vitest --watch false
mocha test | nyc mocha -R spec
bun-test test | bun test
bun-build build | bun build src/a.ts
deno-test test | deno test -A
deno-check typecheck | deno check a.ts
deno-lint lint | deno lint
deno-fmt lint | deno fmt --check
deno-compile build | deno compile a.ts
playwright test | npx playwright test
cypress test | cypress run
karma test | karma start
jasmine test | jasmine
ava test | ava
tap test | uvu tests
cucumber test | cucumber-js
webdriver test | wdio run wdio.conf.js
js-framework test | ng test --watch=false
js-framework lint | next lint
js-framework build | pnpm next build
tsc typecheck | tsc -b
tsc typecheck | node node_modules/typescript/bin/tsc --noEmit
svelte-check typecheck | svelte-check
astro-check typecheck | astro check
nuxt-typecheck typecheck | nuxi typecheck
flow typecheck | flow check
tsd typecheck | tsd
eslint lint | eslint --fix .
oxlint lint | oxlint
biome lint | biome check --write .
biome lint | biome format .
prettier lint | prettier --check .
oxfmt lint | oxfmt --check
dprint lint | dprint check
stylelint lint | stylelint a.css
js-lint lint | knip
vite build | vite build
bundler build | webpack --mode production
esbuild build | esbuild a.ts --bundle
hardhat build | hardhat compile

pytest test | python -m coverage run -m pytest
pytest test | py -3.12 -X utf8 -m pytest
unittest test | python3 -m unittest discover
django-test test | python manage.py test app
django-check check | ./manage.py check
python-test test | python -m doctest a.py
hatch test | hatch test
mypy typecheck | mypy .
pyright typecheck | basedpyright
ty typecheck | uvx ty check
pytype typecheck | pytype
ruff-format lint | ruff format --check .
ruff lint | ruff check .
ruff lint? | ruff check --exit-zero .
flake8 lint | flake8
pylint lint | pylint app
python-lint lint | python -m pyflakes .
black lint | black --check .
black lint? | black --diff .
isort lint | isort --check-only .
python-format lint? | yapf --diff a.py
pre-commit lint | pre-commit run --all-files
py-compile check | python -m py_compile a.py
python-build build | uv build
sphinx build | sphinx-build docs out

cargo-test test | cargo +nightly test --workspace
cargo-build build | cargo test --no-run
nextest test | cargo nextest run
cargo-check typecheck | cargo check
clippy lint | cargo clippy -- -D warnings
cargo-build build | cargo build --release
rustfmt lint | cargo fmt --all -- --check
cargo-deny check | cargo deny check
rustc build | rustc a.rs
wasm build | wasm-pack build
go-test test | go test -race ./...
go-test test | go -C app test
go-build build | go test -c ./a
go-build build | go build ./...
ginkgo test | ginkgo -r
go-vet lint | go vet ./...
golangci-lint lint | go tool golangci-lint run
golangci-lint lint? | golangci-lint run --issues-exit-code=0
staticcheck lint | staticcheck ./...
golint lint? | golint ./...
gofmt lint? | gofmt -l .
cc build | g++-13 -std=c++20 a.cpp -o a
cc check | clang -fsyntax-only a.c
ctest test | ctest --test-dir build
meson test | meson test -C build
bazel test | bazel test //...
clang-tidy lint? | clang-tidy a.cpp
cppcheck lint | cppcheck --error-exitcode=1 .
cpplint lint | cpplint a.cpp
clang-format lint | clang-format --dry-run --Werror a.c
zig test | zig build test
platformio build | pio run
swift-test test | swift test
swift-build build | swift build
swiftc typecheck | xcrun swiftc -typecheck a.swift
xcodebuild test | xcodebuild -scheme App -destination 'platform=macOS' test
xcodebuild build | xcodebuild -scheme App
swiftlint lint | swiftlint lint --strict
swiftformat lint | swiftformat --lint .
swift-format lint? | swift format lint -r .

javac build | javac A.java
ktlint lint | ktlint
scalafmt lint | scalafmt --check
dotnet-test test | dotnet test -c Release
dotnet-build build | dotnet build
dotnet-format lint | dotnet format --verify-no-changes
msbuild build | MSBuild.exe App.sln
script-analyzer lint? | Invoke-ScriptAnalyzer .
rspec test | bin/rspec spec/a_spec.rb
ruby check | ruby -c a.rb
rubocop lint | rubocop -a
ruby-lint lint | brakeman
sorbet typecheck | srb tc
steep typecheck | steep check
ruby-build build | gem build a.gemspec
phpunit test | php -d memory_limit=-1 vendor/bin/phpunit
pest test | ./vendor/bin/pest
artisan-test test | php artisan test
artisan-test test | ./vendor/bin/sail artisan test
php-test test | codecept run
php check | php -l a.php
phpstan typecheck | vendor/bin/phpstan analyse
phpcs lint | phpcs
php-cs-fixer lint | php-cs-fixer fix --dry-run
pint lint | pint --test
mix-test test | MIX_ENV=test mix test
mix-compile build | mix compile --warnings-as-errors
mix-format lint | mix format --check-formatted
credo lint | mix credo
dialyzer typecheck | mix dialyzer
rebar3 test | rebar3 eunit
dart-test test | fvm flutter test
dart-analyze lint | dart analyze
dart-format lint | dart format --set-exit-if-changed .
dart-build build | flutter build apk
toolchain test | forge test
toolchain build | cabal build all
test-runner test | bats tests
shell check | bash -n run-tests.sh
luac check | luac -p a.lua
shellcheck lint | shellcheck a.sh
shfmt lint | shfmt -d .
markdownlint lint | markdownlint-cli2 a.md
linter lint | actionlint
formatter lint | terraform fmt -check
nix check | nix flake check
validator check | nginx -t
docker-build build | docker build -t app .
hugo build | hugo --minify
latex build | latexmk -pdf a.tex
subcommand check | terraform validate
subcommand check | python -m twine check dist/*
subcommand check | npx prisma validate

npm-script test | npm t
npm-script test | npm --prefix web run test:unit
npm-script test? | npm run test --if-present
npm-script typecheck | npm run type-check
npm-script typecheck | pnpm -r check:types
npm-script lint | pnpm format:check
npm-script lint | npm run format -- --check
npm-script lint | yarn lint:fix
npm-script build | yarn workspace web build
npm-script build | bun run build:test
npm-script check | pnpm run check:deps
npm-script test | pnpm run coverage
npm-script test | node --run test
npm-script test | deno task test
turbo typecheck | pnpm turbo run typecheck
lerna test | lerna run test
nx test | nx run web:test
nx lint | npx nx affected -t lint
make build | make -j 8
make build | make -j$(nproc) all
make test | make -C app test-unit V=1
make test? | make -i test
make check | make check
ninja build | ninja -C build
cmake build | cmake --build build --target unit_tests
scons build | scons
just lint | just clippy
task test | task test:unit
mise lint | mise run lint
rake test | bundle exec rake spec
rails test | bin/rails test
composer test | composer test
tox test | tox -e py312
tox lint | tox -e lint
nox test | nox -s tests
task-runner test | pixi run test
task-runner lint | cargo xtask lint
sbt test | sbt 'testOnly a.B'
maven test | ./mvnw -pl core clean compile test
maven build | mvn clean package
maven build | mvn verify -DskipTests
maven test? | mvn test -Dmaven.test.failure.ignore=true
maven lint | mvn spotless:check
gradle test | ./gradlew :app:testDebugUnitTest
gradle build | ./gradlew build -x test
gradle build | gradle :test-kit:compileTestKotlin
gradle lint | ./gradlew ktlintCheck
script test | ./run_tests.sh
script test | python test_io.py
script test | python -m tests.test_io
script test | ruby -Itest test/a_test.rb
script test | bash tests/run.sh
script test | ./build/unit_tests
script test | ./x.py test
script build | python -m build
script check | node scripts/verify-links.mjs
";

const NO_CHECKS: &str = "
pytest --version
pytest --collect-only -q
python -m pytest --help
jest --listTests
jest --watch
vitest list
tsc -v
tsc --watch
playwright test --list
playwright install
eslint --print-config a.js
prettier --write .
biome format --write .
ruff format .
ruff rule E501
black .
cargo test -- --list
cargo fmt
cargo run --bin test
cargo install cargo-nextest
go test -list .
go run ./cmd/check
gofmt -l -w .
gcc --version
gcc -v
ctest -N
cmake -B build
xcodebuild -list
dotnet test --list-tests
dotnet restore
rspec --dry-run
node app.js --test
bash deploy.sh -n
npm install jest
npm run
npm run dev:test
npm run test:watch
npm run test:setup
npm test -- --help
npm rebuild
pnpm add -D vitest
pnpm rebuild
yarn why eslint
make -n test
make clean
make install
just --list
gradle test --dry-run
gradle help --task test
mvn dependency:tree
tox -l
pip install pytest
python make_test_data.py
python tests/helpers.py
git checkout test
grep check a.py
ls build
/tmp/app-test
";

#[test]
fn each_runner_is_recognised() {
    let mut wrong = Vec::new();
    for line in CHECKS.lines().filter(|line| !line.is_empty()) {
        let (expected, command) = line.split_once(" | ").unwrap();
        let checks = analyze(command, Shell::Bash).checks;
        let found: Vec<String> = checks
            .iter()
            .map(|it| {
                format!(
                    "{} {}{}",
                    it.runner,
                    it.category,
                    if it.masked { "?" } else { "" }
                )
            })
            .collect();
        if found != [expected] {
            wrong.push(format!("{line}: found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn idle_modes_and_chores_are_no_checks() {
    let is_check = |command: &&str| !analyze(command, Shell::Bash).checks.is_empty();
    assert_eq!(
        NO_CHECKS.lines().filter(is_check).collect::<Vec<_>>(),
        [""; 0]
    );
}
