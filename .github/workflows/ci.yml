# npm trusts this workflow by its file name. Renaming it stops publishing until each package is told the new name.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # Cargo.toml's rust-version, so that the oldest Rust we name is the one that is tested.
  RUSTUP_TOOLCHAIN: 1.100.1
  ZIG_VERSION: 0.17.1
  CARGO_ZIGBUILD_VERSION: 0.24.1

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run
      - run: npm run test:hosts

  platforms:
    runs-on: ubuntu-24.04
    outputs:
      list: ${{ steps.read.outputs.list }}
    steps:
      - uses: actions/checkout@v6
      - id: read
        run: echo "list=$(jq -c . platforms.json)" >> "$GITHUB_OUTPUT"

  binary:
    needs: platforms
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.platforms.outputs.list) }}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      # Some tests compare a checked-out file with generated text.
      - if: runner.os == 'Windows'
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - uses: actions/setup-python@v6
        if: runner.os == 'Linux'
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: pip install "ziglang==$ZIG_VERSION" "cargo-zigbuild==$CARGO_ZIGBUILD_VERSION"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target ${{ matrix.rustTarget }}
      - run: node scripts/dist.mjs ${{ matrix.name }}
      - run: cp dist/binaries/${{ matrix.name }}.node "$(node -p 'require("./native.js").localBinary')"
      # With no scripts, so that the binary under test is not built over.
      - run: npm ci --ignore-scripts --no-bin-links
      # No runner has Android, so that binary is only built.
      - if: ${{ !endsWith(matrix.name, 'musl') && !startsWith(matrix.name, 'android') }}
        run: |
          npm run test:library
          node --test --test-name-pattern="the library" __test__/lookups.test.mjs
      # The rules for which files may be read depend on the system's paths and its disk.
      - if: runner.os != 'Linux'
        run: cargo test --locked
      - if: endsWith(matrix.name, 'musl')
        run: docker run --rm --volume "$PWD:/btw" --workdir /btw node:26-alpine npm run test:library
      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.name }}
          path: dist/binaries/${{ matrix.name }}.node
          if-no-files-found: error
          overwrite: true

  pack:
    needs: binary
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
          path: dist/binaries
          merge-multiple: true
      - run: node scripts/dist.mjs --pack-only
      - uses: actions/upload-artifact@v6
        with:
          name: packages
          path: dist/*.tgz
          if-no-files-found: error
          overwrite: true

  # Only this job can publish, so it builds nothing and installs none of the project's dependencies.
  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, pack]
    runs-on: ubuntu-24.04
    # It waits up to two hours for npm to scan the binaries.
    timeout-minutes: 150
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          package-manager-cache: false
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: actions/download-artifact@v7
        with:
          name: packages
          path: dist
      - run: node scripts/publish.mjs
