#!/usr/bin/env bash
# Runs the tests of the library, of its ONNX part and of explain under ASan and UBSan, and the threaded ones under TSan.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/apt.sh
apt_install clang-19 libclang-rt-19-dev
source cmake/onnxruntime.sh

# check PRESET TESTS builds both test programs, and runs those of their tests that Catch2's filter TESTS selects.
check() {
  cmake --preset "$1" >/dev/null &&
    cmake --build "build/$1" --parallel "$jobs" --target limpid_tests onnx_tests >/dev/null &&
    "build/$1/limpid_tests" "$2" &&
    "build/$1/onnx_tests" "$2"
}

# The two overlap, so that no core idles while one of them links or runs.
check asan '~[showcases]' &
check tsan '[threads]' || failed=1
wait $!
[ -z "${failed:-}" ]
