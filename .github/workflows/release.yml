# A tag such as v0.1.0 makes a draft release. A manual run only builds.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, oldest: "centos:7" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, oldest: "centos:7" }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04, oldest: "alpine:3" }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm, oldest: "alpine:3" }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.100"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: pip install -r release/requirements.txt
      - run: release/build "$TARGET"
      - name: Run the archive's binary on ${{ matrix.oldest }}
        if: matrix.oldest
        env:
          IMAGE: ${{ matrix.oldest }}
        run: |
          mkdir unpacked
          tar -xzf target/dist/*.tar.gz -C unpacked --strip-components 1
          docker run --rm --network none -v "$PWD/unpacked:/opt/heapfold:ro" "$IMAGE" /opt/heapfold/bin/heapfold demo
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/dist/
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Check that the tag is the version that was built
        run: ls "heapfold-${GITHUB_REF_NAME#v}"-*.tar.gz
      - run: sha256sum heapfold-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag heapfold-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
