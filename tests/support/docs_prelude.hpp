#pragma once
// What the docs' examples take for granted.
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

// Against the compiled part this header only declares, and so needs no ONNX Runtime.
#ifdef LIMPID_COMPILED
#include <limpid/onnx.hpp>
#endif

extern const limpid::TreeEnsemble model;
extern const limpid::Matrix X;  // NOLINT(readability-identifier-naming)
extern const limpid::Matrix background;
extern const limpid::Vector y;
double f(limpid::Row x);
