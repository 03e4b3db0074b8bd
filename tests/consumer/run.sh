#!/usr/bin/env bash
# Builds and runs a user's project, outside the checkout, in each way of getting limpid. The fetch uses the last commit.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source/tests/consumer" "$work/project"
cd "$work"

cmake -S "$source" -B limpid -DLIMPID_TESTS=OFF -DLIMPID_EXAMPLES=OFF >/dev/null
cmake --install limpid --prefix installed >/dev/null
(cd limpid && cpack >/dev/null)
tar xzf limpid/limpid-*.tar.gz

# vcpkg's manifest cannot read version.hpp, so it repeats the version.
version=$(PKG_CONFIG_PATH=$work/installed/share/pkgconfig pkg-config --modversion limpid)
grep -qF "\"version\": \"$version\"" "$source/packaging/vcpkg/limpid/vcpkg.json"

with_cmake() {
  cmake -S project -B "build-$1" -DWAY="$1" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}" >/dev/null
  cmake --build "build-$1" >/dev/null
  [ "$("build-$1/consumer")" = "each gets 3" ]
  # limpid brings no program, test, flag or download of its own.
  [ "$(grep -c '"command"' "build-$1/compile_commands.json")" = 1 ]
  [ "$(grep -cE ' -(W|O|m|D)' "build-$1/compile_commands.json")" = 0 ]
  ctest --test-dir "build-$1" -N | grep -q 'Total Tests: 0'
  [ -z "$(find "build-$1" -name '*-src' ! -name limpid-src)" ]
  echo "$1: ok"
}

with_cmake installed -DCMAKE_PREFIX_PATH="$work/installed"
with_cmake archive -DCMAKE_PREFIX_PATH="$(echo "$work"/limpid-*)"
with_cmake subdirectory -DLIMPID_SOURCE="$source"
with_cmake fetch -DLIMPID_SOURCE="$source" -DLIMPID_COMMIT="$(git -C "$source" rev-parse HEAD)"

read -ra flags <<<"$(PKG_CONFIG_PATH=$work/installed/share/pkgconfig pkg-config --cflags --libs limpid-io)"
"${CXX:-c++}" -std=c++20 project/main.cpp "${flags[@]}" -o by-pkg-config
[ "$(./by-pkg-config)" = "each gets 3" ]
echo "pkg-config: ok"

# With the compiled part and the program. They are built without optimisation, to save time.
cmake -S "$source" -B compiled -DLIMPID_TESTS=OFF -DLIMPID_COMPILED=ON -DCMAKE_CXX_FLAGS_RELEASE=-O0 \
  -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
cmake --build compiled --parallel 2 --target explain >/dev/null
cmake --install compiled --prefix with-libraries >/dev/null
with-libraries/bin/limpid-explain --help | grep -q counterfactual
cmake -S project -B build-compiled -DCMAKE_PREFIX_PATH="$work/with-libraries" >/dev/null
cmake --build build-compiled >/dev/null
[ "$(build-compiled/consumer)" = "each gets 3" ]
read -ra linked <<<"$(PKG_CONFIG_PATH=$work/with-libraries/lib/pkgconfig pkg-config --cflags --libs limpid-io)"
"${CXX:-c++}" -std=c++20 project/main.cpp "${linked[@]}" -o by-pkg-config
[ "$(./by-pkg-config)" = "each gets 3" ]
if [ "$(uname -m)" = x86_64 ]; then
  errors=$("${CXX:-c++}" -std=c++20 -mavx2 project/main.cpp "${linked[@]}" -o mismatched 2>&1 || true)
  grep -q same_march_flags <<<"$errors"
fi
echo "compiled part: ok"

if ! grep -q 'ONNXRUNTIME_.*NOTFOUND' limpid/CMakeCache.txt; then
  for prefix in installed with-libraries; do
    cmake -S project -B "onnx-$prefix" -DWITH_ONNX=ON -DCMAKE_PREFIX_PATH="$work/$prefix" >/dev/null
    cmake --build "onnx-$prefix" --target onnx_consumer >/dev/null
    [ "$("onnx-$prefix/onnx_consumer" "$source/examples/data/tumours/network.onnx")" = "30 features" ]
  done
  echo "limpid::onnx: ok"
fi

# The README's programs compile as they stand, with only their own includes.
awk '/^```/ { file = ($0 == "```cpp" ? "readme" ++count ".cpp" : ""); next } file { print > file }' "$source/README.md"
"${CXX:-c++}" -std=c++20 -fsyntax-only readme*.cpp "${flags[@]}"
echo "README: ok"
