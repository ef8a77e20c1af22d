name: Check

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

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
