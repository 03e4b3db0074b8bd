// Expect: add -fno-finite-math-only
#include <limpid/core/model.hpp>

// This file is compiled with -ffast-math.
