#!/usr/bin/env bash
# tests/platforms.sh [NAME...] runs the library's tests on the platforms that CI has no time for, by default on all.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/apt.sh
apt_install g++ make cmake libeigen3-dev nlohmann-json3-dev catch2 libcli11-dev

check() {
  cmake --preset default -B "$folder" "$@" >/dev/null
  cmake --build "$folder" --parallel "$jobs" --target limpid_tests "${programs[@]}" >/dev/null
  "${launcher[@]}" "$folder/limpid_tests$suffix" "$tests"
}

# Builds the example programs too, and runs their tests. It does not optimise, so the slow tests are left out.
check_with_examples() {
  programs=(explain demo five_fields credit_service loan_service text_and_image) tests='~[slow]'
  check -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DLIMPID_ONNX=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON "$@"
}

# unpack FOLDER PACKAGE... puts Debian's packages into a folder, without installing them.
unpack() {
  [ ! -d "$1/usr" ] || return 0
  mkdir -p "$1"
  (cd "$1" && apt-get download -qq "${@:2}" && for package in *.deb; do dpkg --extract "$package" .; done)
}

# A compiler with a C library of its own must not see /usr/include, so it gets the dependencies in a folder apart.
dependencies=$PWD/build/dependencies
unpack_dependencies() { unpack "$dependencies" libeigen3-dev nlohmann-json3-dev catch2 libcli11-dev; }

for platform in ${*:-libcxx-16 libcxx-19 libcxx newest-gcc newest-libraries mingw unoptimised aarch64 avx512}; do
  echo "== $platform"
  folder=build/$platform launcher=() programs=() suffix='' tests='~[examples]'
  case $platform in
    libcxx-16 | libcxx-19)
      version=${platform#libcxx-}
      apt_install "clang-$version"
      # Debian's versions of libc++ cannot be installed side by side.
      unpack "build/llvm-$version" "libc++-$version-dev" "libc++abi-$version-dev"
      llvm=$PWD/build/llvm-$version/usr/lib/llvm-$version
      check_with_examples -DCMAKE_CXX_COMPILER="clang++-$version" \
        -DCMAKE_CXX_FLAGS="-nostdinc++ -isystem $llvm/include/c++/v1" -DCMAKE_EXE_LINKER_FLAGS=-nostdlib++ \
        -DCMAKE_CXX_STANDARD_LIBRARIES="$llvm/lib/libc++.a $llvm/lib/libc++abi.a"
      ;;
    newest-gcc)
      gcc=$PWD/build/conda-gcc
      [ -d "$gcc" ] || micromamba create --quiet --yes --prefix "$gcc" -c conda-forge gxx_linux-64
      unpack_dependencies
      check_with_examples -DCMAKE_CXX_COMPILER="$gcc/bin/x86_64-conda-linux-gnu-g++" \
        -DCMAKE_PREFIX_PATH="$dependencies/usr" -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath,$gcc/lib"
      ;;
    mingw)
      apt_install g++-mingw-w64-x86-64-posix clang-19 lld-19 wine wine64
      unpack_dependencies
      suffix=.exe
      launcher=(env LC_ALL=C.UTF-8 WINEDEBUG=-all WINEPREFIX="$PWD/build/wine" wine)
      check_with_examples -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix \
        -DCMAKE_PREFIX_PATH="$dependencies/usr" -DCMAKE_CXX_FLAGS="-include windows.h" \
        -DCMAKE_PROJECT_limpid_INCLUDE="$PWD/tests/mingw_linking.cmake"
      ;;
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
