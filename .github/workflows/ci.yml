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

  platforms:
    runs-on: ubuntu-24.04
    outputs:
      list: ${{ steps.read.outputs.list }}
    steps:
      - uses: actions/checkout@v4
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
      - if: endsWith(matrix.name, 'musl')
        run: rustup target add x86_64-unknown-linux-musl
      - run: node scripts/dist.mjs ${{ matrix.name }}
      - run: cp dist/binaries/${{ matrix.name }}.node "$(node -p 'require("./native.js").localBinary')"
      # With no scripts, so that the binary under test is not built over and the runner's own Node runs it.
      - run: npm ci --ignore-scripts --no-bin-links
      - if: ${{ !endsWith(matrix.name, 'musl') }}
        run: npm run test:library
      - if: endsWith(matrix.name, 'musl')
        run: docker run --rm --volume "$PWD:/btw" --workdir /btw node:24-alpine npm run test:library
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/binaries/${{ matrix.name }}.node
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
