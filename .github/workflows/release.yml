# Builds the addon on every supported platform, loads it there, and packs all of them into one
# tarball that needs no install script. A tag makes a GitHub release of it, with its provenance. A
# run that is started by hand only keeps the tarball as an artifact.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: build ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
    env:
      BUILD_AND_LOAD: node scripts/build.js --target ${{ matrix.target }} && node --test __test__/platform/addon.test.js
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - run: rustup update --no-self-update stable

      # AlmaLinux 8 has glibc 2.28, the oldest that Node 22 runs on. The runner's own Node and Rust work there.
      - name: Build and load against glibc 2.28
        if: endsWith(matrix.target, '-gnu')
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source \
            --volume "$(rustc --print sysroot):/rust:ro" \
            --volume "$(node -p 'path.resolve(process.execPath, "../..")'):/node:ro" \
            --env PATH=/rust/bin:/node/bin:/usr/bin:/usr/sbin \
            almalinux:8 sh -c "dnf install --assumeyes --quiet gcc && $BUILD_AND_LOAD"

      - name: Build and load against musl
        if: endsWith(matrix.target, '-musl')
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source \
            rust:alpine sh -c "apk add --no-cache musl-dev nodejs && $BUILD_AND_LOAD"

      - name: Build and load
        if: runner.os != 'Linux'
        shell: bash
        run: sh -c "$BUILD_AND_LOAD"

      - uses: actions/upload-artifact@v7
        with:
          name: addon-${{ matrix.target }}
          path: native/*.node
          if-no-files-found: error

  git-url:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: ./scripts/run test:git-url

  interop:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: mamba-org/setup-micromamba@v2
      - run: ./scripts/run test:interop

  pack:
    needs: [build, git-url, interop]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm install --global "$(node -p 'require("./package.json").packageManager')"
      - uses: actions/download-artifact@v8
        with:
          pattern: addon-*
          path: native
          merge-multiple: true
      - run: pnpm install --frozen-lockfile --ignore-scripts
      - run: node --test __test__/package/tarball.test.js
        env:
          EXPECT_ALL_PLATFORMS: 1
      # `prepare` would replace the glibc 2.28 addon with one that needs this runner's glibc.
      - run: pnpm pack --config.ignore-scripts=true --pack-destination dist
      - uses: actions/upload-artifact@v7
        with:
          name: tarball
          path: dist/*.tgz
          if-no-files-found: error

  # The only job that may write. It checks out nothing and runs none of this project's code.
  publish:
    if: github.event_name == 'push'
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      id-token: write
      attestations: write
    env:
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: tarball
      - name: Refuse a tag that is not the package's version
        run: |
          tarball=dsh-receipts-${TAG#v}.tgz
          if [[ ! -f $tarball ]]; then
            echo "::error::The tag $TAG does not fit the version of $(echo ./*.tgz)"
            exit 1
          fi
          echo "TARBALL=$tarball" >> "$GITHUB_ENV"
      - uses: actions/attest@v4
        id: provenance
        with:
          subject-path: ${{ env.TARBALL }}
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          BUNDLE: ${{ steps.provenance.outputs.bundle-path }}
        run: |
          cp "$BUNDLE" "$TARBALL.sigstore.json"
          project=$GITHUB_SERVER_URL/$GH_REPO
          cat > notes.md <<END
          In DSH's web UI, choose **Plugins**, then **Add plugin**, and enter this address. It needs no compiler.

              $project/releases/download/$TAG/$TARBALL

          To check where a downloaded tarball was built:

              gh attestation verify $TARBALL --repo $GH_REPO

          See [the platforms]($project/blob/$TAG/docs/install.md#platforms), and before an upgrade [the changelog]($project/blob/$TAG/CHANGELOG.md).
          END
          options=(--verify-tag --title "$TAG" --notes-file notes.md)
          if [[ $TAG == *-* ]]; then options+=(--prerelease); fi
          gh release create "$TAG" "${options[@]}" "$TARBALL" "$TARBALL.sigstore.json"
