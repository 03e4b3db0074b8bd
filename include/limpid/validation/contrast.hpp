#pragma once
#include <limpid/validation/interval.hpp>
#include <string>

namespace limpid {

/// One figure in two settings: an earlier and a later period, or a model and its challenger.
struct Contrast {
  double first = missing;   ///< In the earlier period, or for the model.
  double second = missing;  ///< In the later period, or for the challenger.
  Interval difference{};    ///< `second` minus `first`.
};

/// A metric in two settings.
struct MetricContrast : Contrast {
  std::string name{};     ///< Its name in `metrics`, such as "auc".
  bool is_score = false;  ///< Higher is better. Otherwise lower is.
};

}  // namespace limpid
