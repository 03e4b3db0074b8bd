#include <iostream>
#include <limpid/onnx.hpp>

int main(int /*count*/, char** arguments) { std::cout << limpid::OnnxModel(arguments[1]).features() << " features\n"; }
