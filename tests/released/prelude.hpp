#pragma once
// The names that the released manual uses without declaring them.
#include <limpid/limpid.hpp>

extern const limpid::TreeEnsemble model;
extern const limpid::Matrix X;  // NOLINT(readability-identifier-naming)
extern const limpid::Matrix background;
extern const limpid::Vector y;
double f(limpid::Row x);
