#!/usr/bin/env bash
# Runs the library's tests and those of explain under ASan and UBSan, and the threaded ones under TSan.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/apt.sh
apt_install clang-19 libclang-rt-19-dev

check() {
  cmake --preset "$1" >/dev/null
  cmake --build "build/$1" --parallel "$jobs" --target "${@:3}" >/dev/null
  "build/$1/limpid_tests" "$2"
}

# The two overlap, so that no core idles while one of them links or runs.
check asan '~[showcases]' limpid_tests explain &
check tsan '[threads]' limpid_tests || failed=1
wait $!
[ -z "${failed:-}" ]
