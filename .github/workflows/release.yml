# Builds the wheels, the source distribution and one npm tarball that holds every platform's addon, tests them on each
# platform, and attaches them to a draft release. Nothing goes to a registry.
#
# The workflow is checked with actionlint, and has never run on GitHub. sdk-docs/manual/platforms.md says what has run.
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
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-24.04, target: aarch64-unknown-linux-gnu }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the wheel and the addon
        run: |
          rustup target add ${{ matrix.target }}
          python -m pip install --requirement release/requirements.txt
          python release/native.py --out native ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.platform }}
          path: native

  packages:
    needs: native
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          pattern: native-*
          path: native
          merge-multiple: true
      - name: Build the source distribution
        run: |
          python -m pip install --constraint release/requirements.txt maturin
          python -m maturin sdist --out dist
      - name: Pack the npm tarball with the addons that were built above
        run: |
          mv native/*.whl dist
          npm ci --ignore-scripts
          FERRULE_ADDONS="$PWD/native" npm pack --pack-destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

  test:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04 }
          - { runner: ubuntu-24.04-arm }
          - { runner: ubuntu-24.04, image: "node:22-alpine" }
          - { runner: ubuntu-24.04-arm, image: "node:22-alpine" }
          - { runner: macos-15-intel }
          - { runner: macos-15 }
          - { runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      SUITE: |
        python -m pip install --constraint tests/requirements.txt pulumi pulumi-random pytest
        python -m pytest tests/platforms --basic
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: dist
      - name: Install the packages and run them
        if: ${{ !matrix.image }}
        run: bash -ec "$SUITE"
      # Actions themselves can't run in an Alpine container on Arm.
      - name: Install the packages and run them on musl
        if: ${{ matrix.image }}
        run: |
          docker run --rm --volume "$PWD:/ferrule" --workdir /ferrule ${{ matrix.image }} sh -ec "
            apk add git python3
            python3 -m venv /venv
            . /venv/bin/activate
            $SUITE"

  draft:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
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
