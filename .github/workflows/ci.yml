name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Debian 12, which has every server that the tests start. The init process reaps what they orphan.
    container:
      image: rust:1.95-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  # Builds through the Action, and audits with it.
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        env:
          FIXED: "1"
        with:
          install: source
          target: tests/apps/tiny
          arguments: --only ux,accessibility
          upload-sarif: false
      - name: The demo finds its faults
        working-directory: ${{ runner.temp }}
        run: |
          status=0
          reflexion demo || status=$?
          test "$status" = 1
