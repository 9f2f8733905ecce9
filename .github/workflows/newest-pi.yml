# Other extensions' hooks are reached through a part of pi that is not public, so any release of pi can break them.
name: Newest pi

on:
  schedule:
    # Not on the hour, when GitHub is busiest and may drop a scheduled run.
    - cron: "37 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.100.1

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm install --save-dev --save-exact @earendil-works/{pi-ai,pi-coding-agent,pi-tui}@latest
      - run: npm ls --depth=0 @earendil-works/pi-coding-agent
      - run: npm run build
      - run: npm run test:js
      - if: ${{ !cancelled() }}
        run: npx tsc
