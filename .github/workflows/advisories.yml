name: Advisories

# Also weekly, since an advisory can come with no change here.
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  rustsec:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - shell: bash
        run: |
          source scripts/setup.sh
          need_rust
          need_linters
          cargo deny --locked check advisories
