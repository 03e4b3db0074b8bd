# shellcheck shell=bash
# Sourced by the scripts. Installs ONNX Runtime, which Debian 12 lacks, under build/ and lets CMake find it.
[ -d build/onnxruntime ] || micromamba create --quiet --yes --prefix "$PWD/build/onnxruntime" -c conda-forge onnxruntime-cpp
export CMAKE_INCLUDE_PATH=$PWD/build/onnxruntime/include CMAKE_LIBRARY_PATH=$PWD/build/onnxruntime/lib
