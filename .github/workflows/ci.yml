name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: .ci/run
      - run: npm run test:hosts

  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64-gnu, platform: linux-x64, os: ubuntu-24.04 }
          - { target: linux-arm64-gnu, platform: linux-arm64, os: ubuntu-24.04-arm }
          - { target: linux-x64-musl, platform: linux-x64, os: ubuntu-24.04 }
          - { target: darwin-x64, platform: darwin-x64, os: macos-15-intel }
          - { target: darwin-arm64, platform: darwin-arm64, os: macos-15 }
          - { target: win32-x64-msvc, platform: win32-x64, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/setup-python@v5
        if: runner.os == 'Linux'
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: pip install ziglang cargo-zigbuild
      - if: endsWith(matrix.target, 'musl')
        run: rustup target add x86_64-unknown-linux-musl
      - run: node scripts/dist.mjs ${{ matrix.target }}
      - run: cp dist/binaries/${{ matrix.target }}.node btw.${{ matrix.platform }}.node
      # With no scripts, so that the binary under test is not built over and the runner's own Node runs it.
      - run: npm ci --ignore-scripts --no-bin-links
      - if: ${{ !endsWith(matrix.target, 'musl') }}
        run: npm run test:library
      - if: endsWith(matrix.target, 'musl')
        run: docker run --rm --volume "$PWD:/btw" --workdir /btw node:24-alpine npm run test:library
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/binaries/${{ matrix.target }}.node
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, binary]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          path: dist/binaries
          merge-multiple: true
      - run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      # The main package comes last, so that nobody can install it before its binaries exist.
      - run: |
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "$NPM_TOKEN"
          node scripts/dist.mjs --pack-only > tarballs.txt
          while read -r tarball; do npm publish "$tarball" --access public --provenance; done < tarballs.txt
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
