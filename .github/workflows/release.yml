# Builds the wheels, the source distribution and one npm tarball that holds every platform's addon, and attaches them
# to a draft release. Nothing goes to a registry.
#
# Only Linux x86-64 has been run: maturin, napi and npm by hand, on one machine. The workflow itself is checked with
# actionlint, and has never run on GitHub.
name: release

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
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, node: linux-x64 }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, node: linux-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, node: darwin-x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, node: darwin-arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, node: win32-x64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Build the addon
        run: |
          npx --yes --package @napi-rs/cli@3 napi build --release --target ${{ matrix.target }} \
            --package ferrule-node --output-dir .build/addon -- --locked
          mkdir dist
          mv .build/addon/*.node dist/ferrule.${{ matrix.node }}.node
          node --eval 'require("./dist/ferrule.${{ matrix.node }}.node")'
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out dist
      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links dist ferrule
          ferrule --version
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.node }}
          path: dist

  packages:
    needs: native
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Build the source distribution
        uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Pack the npm tarball with the addons that were built above
        run: |
          npm ci --ignore-scripts
          npx tsc --project bindings-node
          mv dist/*.node bindings-node/lib/
          npm pkg delete scripts.prepare
          npm pack --pack-destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: packages
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: dist
      - name: Attach the packages, if the tag names their version
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          test -f "dist/ferrule-${GITHUB_REF_NAME#v}.tgz"
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
