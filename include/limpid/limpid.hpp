#pragma once
// Every method. Files are in <limpid/io.hpp>.
#include <limpid/shap/tree_shap.hpp>
#include <limpid/trees/random_forest.hpp>
