name: Check

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
  # Advisories appear without any change here.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      # The tests install etcd, Kubernetes and their other tools with it.
      - uses: mamba-org/setup-micromamba@v2
      # As root, so that the image is run under its own user in its own files.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/run

  argocd:
    strategy:
      fail-fast: false
      matrix:
        version: [v2.14.21, v3.0.23, v3.2.12, v3.5.1]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: mamba-org/setup-micromamba@v2
      # The released CLI holds every server role.
      - run: |
          gh release download "$VERSION" --repo argoproj/argo-cd --dir "$RUNNER_TEMP" \
            --pattern argocd-linux-amd64 --pattern cli_checksums.txt
          cd "$RUNNER_TEMP"
          sha256sum --check --ignore-missing cli_checksums.txt
          install argocd-linux-amd64 argocd
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ matrix.version }}
      - run: sudo apt-get update
      # As root, for the network namespace that holds the application controller.
      - run: >-
          sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" "ARGOCD_BIN=$RUNNER_TEMP/argocd"
          cargo test --locked --no-fail-fast --test contract --test e2e

  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check advisories
          rust-version: "1.95.0"
