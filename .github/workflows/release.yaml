# Publishes the package for amd64 and arm64 when a version is tagged. It needs these repository settings:
#   variable REGISTRY   the registry's host
#   variable PACKAGE    the package's path there, such as my-org/provider-argocd
#   secrets REGISTRY_USERNAME and REGISTRY_PASSWORD
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/check.yaml

  build:
    strategy:
      matrix:
        include:
          - {architecture: amd64, runner: ubuntu-24.04}
          - {architecture: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo xtask package --target "$ARCHITECTURE" --output "$ARCHITECTURE.xpkg"
        env:
          ARCHITECTURE: ${{ matrix.architecture }}
      - name: Check that the binary runs and is of the tagged version
        run: |
          binary="target/package/$(rustc --print host-tuple)/release/provider-argocd"
          test "$("$binary" --version)" = "provider-argocd ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.architecture }}
          path: ${{ matrix.architecture }}.xpkg
          if-no-files-found: error

  publish:
    needs: [check, build]
    runs-on: ubuntu-24.04
    defaults:
      run:
        shell: bash -el {0}
    env:
      REGISTRY: ${{ vars.REGISTRY }}
      PACKAGE: ${{ vars.PACKAGE }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: publish
          create-args: --channel conda-forge crane
      - run: printenv PASSWORD | crane auth login "${REGISTRY:?}" --username "$USERNAME" --password-stdin
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      - name: Push both images, and an index of them under the tag
        run: |
          package="$REGISTRY/${PACKAGE:?}"
          # Crossplane resolves a dependency among the tags that are versions, and v1.0.0-arm64 would be one.
          amd64="$package:amd64-$GITHUB_REF_NAME" arm64="$package:arm64-$GITHUB_REF_NAME"
          crane push amd64.xpkg "$amd64"
          crane push arm64.xpkg "$arm64"
          crane index append --docker-empty-base --manifest "$amd64" --manifest "$arm64" --tag "$package:$GITHUB_REF_NAME"
