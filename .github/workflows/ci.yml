name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
  # The other suites need a POSIX shell and Linux's builds of the forge tools.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: jj
          create-args: --override-channels --channel conda-forge jujutsu=0.40
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: node dist/bin/vcs.js status
      # With CI set, the run would ask for every tool of `npm run tools`.
      - run: CI= npx vitest run test/platform
