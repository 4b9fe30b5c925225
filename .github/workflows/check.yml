name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [22, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          package-manager-cache: false
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/pip
            ~/.local/share/pnpm/store
          key: packages-${{ hashFiles('**/pnpm-lock.yaml', 'scripts/*-requirements.txt') }}
      - run: sudo apt-get update && sudo apt-get install --yes strace
      - run: ./scripts/run check

  firefox:
    runs-on: ubuntu-24.04
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - uses: Swatinem/rust-cache@v2
      - uses: mamba-org/setup-micromamba@v2
      - run: ./scripts/run test:firefox

  platforms:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - run: python -m pip install --requirement scripts/test-requirements.txt
      - name: Install the bash and GNU tools that the tests' commands are written for
        if: runner.os == 'macOS'
        run: |
          brew install bash coreutils findutils gnu-sed grep git-lfs
          for name in coreutils findutils gnu-sed grep; do
            echo "$(brew --prefix "$name")/libexec/gnubin" >> "$GITHUB_PATH"
          done
          echo "$(brew --prefix bash)/bin" >> "$GITHUB_PATH"
      - run: rustup update --no-self-update stable
      - uses: Swatinem/rust-cache@v2
      - run: node scripts/build.js --debug
      - run: cargo test --locked --no-fail-fast
      - name: Test the library, the ledger, work trees and run in Node
        if: ${{ !cancelled() }}
        run: node --test --test-concurrency=2 __test__/{canonical,library,plugin,ledger/processes,platform/*}.test.js
