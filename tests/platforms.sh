#!/usr/bin/env bash
# tests/platforms.sh [NAME...] runs the library's tests on the platforms that CI has no time for, by default on all.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/apt.sh
apt_install g++ make cmake libeigen3-dev nlohmann-json3-dev catch2 libcli11-dev

check() {
  cmake --preset default -B "build/$platform" "$@" >/dev/null
  cmake --build "build/$platform" --parallel "$jobs" --target limpid_tests >/dev/null
  "${launcher[@]}" "build/$platform/limpid_tests" "$tests"
}

for platform in ${*:-libcxx newest-libraries unoptimised aarch64 avx512}; do
  echo "== $platform"
  launcher=() tests='~[examples]'
  case $platform in
    libcxx)
      apt_install clang-22 libc++-22-dev libc++abi-22-dev
      # Debian 12 has libc++ 22 as a static library only, and clang 22 warns about every macro of Catch2.
      check -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="-stdlib=libc++ -w" \
        -DCMAKE_EXE_LINKER_FLAGS=-static
      ;;
    newest-libraries)
      libraries=$PWD/build/conda-libraries
      [ -d "$libraries" ] ||
        micromamba create --quiet --yes --prefix "$libraries" -c conda-forge 'eigen>=5' 'catch2>=3' nlohmann_json libstdcxx
      # conda-forge's Catch2 needs the newer libstdc++ that lies beside it.
      check -DCMAKE_PREFIX_PATH="$libraries" -DCMAKE_EXE_LINKER_FLAGS="-L$libraries/lib -Wl,-rpath,$libraries/lib"
      ;;
    unoptimised) tests+='~[slow]' && check -DCMAKE_CXX_FLAGS_RELEASE=-O0 ;;
    aarch64)
      apt_install g++-aarch64-linux-gnu qemu-user
      launcher=(qemu-aarch64 -L /usr/aarch64-linux-gnu) tests+='~[slow]'
      check -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
      ;;
    avx512)
      launcher=(tests/emulate_avx512.sh) tests='[simd]'
      check -DCMAKE_EXE_LINKER_FLAGS=-static
      ;;
    *) echo "There is no platform $platform." >&2 && exit 2 ;;
  esac
done
