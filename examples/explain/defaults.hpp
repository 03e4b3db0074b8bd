#pragma once
#include <limpid/global/metrics.hpp>
#include <limpid/models/ensemble.hpp>

// What the program assumes about a model where the command line is silent.

namespace explain {

/// Whether these predictions look like class probabilities. A forest's file does not say.
inline bool are_probabilities(const limpid::TreeEnsemble& model, const limpid::Matrix& predictions) {
  using limpid::LinkKind;
  const LinkKind link = model.link().kind;
  if (link == LinkKind::sigmoid || link == LinkKind::softmax || link == LinkKind::step) return true;
  const bool is_average = link == LinkKind::identity && model.parts().rounds.saved == 0;
  return is_average && predictions.minCoeff() >= 0 && predictions.maxCoeff() <= 1;
}

inline bool are_classes(const limpid::Values& labels, limpid::Index outputs) {
  const auto classes = static_cast<double>(std::max<limpid::Index>(2, outputs));
  return std::all_of(labels.begin(), labels.end(),
                     [&](double y) { return y >= 0 && y < classes && y == std::floor(y); });
}

/// Of a model with one output per class, the class that it gives the row; otherwise the first output.
inline limpid::Index leading_output(const limpid::TreeEnsemble& model, limpid::DataView row) {
  const limpid::Matrix answer = model.predict(row);
  return are_probabilities(model, answer)
             ? std::max_element(answer.data(), answer.data() + answer.size()) - answer.data()
             : 0;
}

}  // namespace explain
