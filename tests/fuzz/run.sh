#!/usr/bin/env bash
# Fuzzes the readers for some seconds each (default 600), from the test models and a few tables. Findings go to build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/apt.sh
apt_install clang-19 libclang-rt-19-dev pkg-config libeigen3-dev nlohmann-json3-dev
mkdir -p build/fuzz/{models,tables}
read -ra eigen <<<"$(pkg-config --cflags eigen3)"
clang++-19 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Iinclude \
  "${eigen[@]}" tests/fuzz/readers.cpp -o build/fuzz/readers

for model in tests/data/models/*/model.*; do cp "$model" "build/fuzz/models/$(basename "$(dirname "$model")")"; done
printf 'a,b\n1.5,x\nNA,"y"\n' >build/fuzz/tables/commas
printf 'Title\r\n\r\nid;A;B\r\n"o\nne";1,5;x\r\n2;true;\r\n' >build/fuzz/tables/semicolons
printf '"a" "b"\n"1" 1e3 "x"\n"2" -Inf "y"\n' >build/fuzz/tables/spaces
cd build/fuzz
for corpus in models tables; do ./readers -max_total_time="${1:-600}" -timeout=10 -max_len=65536 $corpus; done
