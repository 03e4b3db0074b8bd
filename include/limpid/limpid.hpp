#pragma once
// Every method. Files are in <limpid/io.hpp>, and printing, JSON and plots in <limpid/report.hpp>.
#include <limpid/global/ale.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/shap/summaries.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <limpid/trees/random_forest.hpp>
