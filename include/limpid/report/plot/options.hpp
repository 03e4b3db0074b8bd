#pragma once
#include <string>

#include <limpid/core/schema.hpp>

namespace limpid {

struct PlotOptions {
  std::string title{};  ///< In place of the plot's own.
  Index top = 12;       ///< The most features to show.
  Index output = 0;
  Schema schema{};  ///< For the labels of categories, where the result does not carry them.
};

}  // namespace limpid
