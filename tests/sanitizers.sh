#!/usr/bin/env bash
# Runs the tests of the library, of its ONNX part and of explain under ASan and UBSan, and the threaded ones under TSan.
# ASan leaves out the few slow cases, and the example programs.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/apt.sh
apt_install clang-19 libclang-rt-19-dev
source cmake/onnxruntime.sh

build() {
  cmake --preset "$1" >/dev/null && cmake --build "build/$1" --parallel "$jobs" --target limpid_tests onnx_tests >/dev/null
}

check_threads() {
  build tsan && build/tsan/limpid_tests '[threads]' &&
    TSAN_OPTIONS=suppressions=tests/onnx/tsan_suppressions.txt build/tsan/onnx_tests '[threads]'
}

# The folders with the longest tests go into one process, and all the others into a second.
check_memory() {
  build asan || return
  export LSAN_OPTIONS=suppressions=$PWD/tests/onnx/lsan_suppressions.txt:print_suppressions=0
  build/asan/limpid_tests '[shap]~[slow],[local]~[slow]' &
  build/asan/limpid_tests '~[shap]~[local]~[slow]~[showcases]' && build/asan/onnx_tests '~[showcases]' && wait $!
}

# The two overlap, so that no core idles while one of them links or runs.
check_memory &
check_threads || failed=1
wait $!
[ -z "${failed:-}" ]
