// Expect: limpid marks missing values with NaN
#include <limpid/core/model.hpp>

// This file is compiled with -ffast-math.
