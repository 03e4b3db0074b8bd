name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    name: Every check, on Debian 12
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 180
    steps:
      # Without git, the checkout would be an archive, and the checks list their files with git.
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  tests:
    name: The tests, on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      # CMake downloads the dependencies. Two jobs at once fit into the smallest runner's memory.
      - run: cmake -B build
      - run: cmake --build build --config Release --parallel 2
      - run: ctest --test-dir build --build-config Release --parallel 2 --output-on-failure

  packages:
    name: vcpkg and Conan, on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: microsoft/vcpkg
          path: build/vcpkg
      - name: vcpkg
        run: |
          build/vcpkg/bootstrap-vcpkg.sh -disableMetrics
          build/vcpkg/vcpkg install limpid --overlay-ports=packaging/vcpkg --enforce-port-checks
          cmake -S tests/consumer -B build/consumer --toolchain "$GITHUB_WORKSPACE/build/vcpkg/scripts/buildsystems/vcpkg.cmake"
          cmake --build build/consumer
      - name: Conan
        run: |
          pipx install conan
          conan profile detect
          conan create packaging/conan -s compiler.cppstd=20 --build missing
