#!/usr/bin/env bash
# tests/packages/run.sh [vcpkg] [conan] installs limpid with each package manager, and builds tests/consumer against it.
# Debian's Eigen and nlohmann_json stand in for those of the registries, so neither manager downloads anything.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/apt.sh
apt_install g++ make cmake ninja-build pkg-config git curl zip unzip python3-venv libeigen3-dev nlohmann-json3-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

with_vcpkg() {
  local tool=$PWD/build/vcpkg
  [ -d "$tool" ] || micromamba create --quiet --yes --prefix "$tool" -c conda-forge vcpkg
  export VCPKG_ROOT=$tool/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1
  "$tool/bin/vcpkg" install limpid --overlay-ports=packaging/vcpkg --overlay-ports=tests/packages/vcpkg \
    --no-binarycaching --no-downloads --enforce-port-checks \
    --x-install-root="$work/installed" --x-buildtrees-root="$work/trees" --x-packages-root="$work/packages"
  cmake -S tests/consumer -B "$work/consumer" --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
    -DVCPKG_INSTALLED_DIR="$work/installed"
  # The system has the same dependencies, so make sure that all three came from vcpkg.
  [ "$(grep -cE "^(limpid|Eigen3|nlohmann_json)_DIR:PATH=$work/installed/" "$work/consumer/CMakeCache.txt")" = 3 ]
  cmake --build "$work/consumer"
  "$work/consumer/consumer"
}

with_conan() {
  local conan=build/conan/bin/conan
  [ -x $conan ] || { python3 -m venv build/conan && build/conan/bin/pip install --quiet 'conan>=2,<3'; }
  export CONAN_HOME=$work/conan
  $conan profile detect
  $conan create tests/packages/conan --no-remote --name eigen --version "$(pkg-config --modversion eigen3)"
  $conan create tests/packages/conan --no-remote --name nlohmann_json --version "$(pkg-config --modversion nlohmann_json)"
  $conan create packaging/conan --no-remote -s compiler.cppstd=20 -c tools.cmake.cmake_layout:test_folder="$work/test"
}

[ $# -gt 0 ] || set -- vcpkg conan
for manager in "$@"; do
  "with_$manager" 2>&1 | tee "$work/log"
  grep -qx 'each gets 3' "$work/log"
  echo "$manager: ok"
done
