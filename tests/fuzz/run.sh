#!/usr/bin/env bash
# tests/fuzz/run.sh [SECONDS [TARGET...]] fuzzes each target, by default all of them for ten minutes each.
# The corpora and any findings stay in build/fuzz. ONNXRUNTIME may name the folder of conda-forge's ONNX Runtime.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/apt.sh
apt_install clang-19 libclang-rt-19-dev pkg-config libeigen3-dev nlohmann-json3-dev
seconds=${1:-600} targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(xgboost lightgbm catboost cbm own_format pipeline csv libsvm schema trees onnx)

mkdir -p build/fuzz/trees
cp -r tests/fuzz/seeds/. build/fuzz
cp tests/data/pipelines/*.json build/fuzz/pipeline
for library in xgb:xgboost lgb:lightgbm cat:catboost; do
  mkdir -p "build/fuzz/${library#*:}"
  for folder in tests/data/models/"${library%:*}"*; do cp "$folder"/model.* "build/fuzz/${library#*:}/${folder##*/}"; done
done
mkdir -p build/fuzz/cbm
cp tests/data/catboost/*.cbm build/fuzz/cbm
cp tests/data/catboost/{combinations,depthwise,two-cuts}.json build/fuzz/catboost
read -ra eigen <<<"$(pkg-config --cflags eigen3)"
compile() {
  clang++-19 -std=c++20 -O2 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Iinclude \
    "${eigen[@]}" "tests/fuzz/$1.cpp" -o "build/fuzz/$1-fuzzer" "${@:2}"
}
[ "${targets[*]}" = onnx ] || compile targets
if [[ " ${targets[*]} " = *" onnx "* ]]; then
  runtime=${ONNXRUNTIME:-$PWD/build/onnxruntime}
  [ -d "$runtime" ] || micromamba create --quiet --yes --prefix "$runtime" -c conda-forge onnxruntime-cpp
  mkdir -p build/fuzz/onnx
  compile onnx -isystem "$runtime/include/onnxruntime/core/session" -L"$runtime/lib" -lonnxruntime \
    -Wl,-rpath,"$runtime/lib",--allow-shlib-undefined
fi

cd build/fuzz
for target in "${targets[@]}"; do
  program=(./targets-fuzzer --target="$target")
  [ "$target" != onnx ] || program=(env LSAN_OPTIONS=suppressions=../../tests/fuzz/onnx_leaks.txt ./onnx-fuzzer)
  "${program[@]}" -max_total_time="$seconds" -timeout=10 -artifact_prefix="$target-" "$target"
done
