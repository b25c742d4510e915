name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

env:
  RELEASE_TAG: ${{ github.ref_name }}

jobs:
  build:
    strategy:
      matrix:
        # The container fixes the oldest glibc that the binary runs on.
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04, container: "rust:1.95-bookworm", part: archive }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm", part: archive }
          - { name: macos-x86_64, runner: macos-15-intel, container: "", part: archive }
          - { name: macos-arm64, runner: macos-15, container: "", part: archive }
          - { name: python, runner: ubuntu-24.04, container: "", part: python }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - env:
          PART: ${{ matrix.part }}
        run: scripts/release "$PART" --output dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error

  # The one job that may write runs none of the repository's code.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum --check ./*.sha256
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$RELEASE_TAG" --verify-tag --generate-notes ./*
