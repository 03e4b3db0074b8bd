#pragma once
#include <algorithm>
#include <limpid/core/values.hpp>
#include <limpid/models/ensemble.hpp>

#include "arguments.hpp"

// What the program assumes about a model where the command line is silent.
namespace explain {

/// Returns whether these predictions look like class probabilities. A forest's file does not say.
inline bool are_probabilities(const limpid::TreeEnsemble& model, const limpid::Matrix& predictions) {
  using limpid::LinkKind;
  const LinkKind link = model.link().kind;
  if (link == LinkKind::sigmoid || link == LinkKind::softmax || link == LinkKind::step) return true;
  const bool is_average = link == LinkKind::identity && model.parts().rounds.saved == 0;
  return is_average && predictions.minCoeff() >= 0 && predictions.maxCoeff() <= 1;
}

/// Returns whether each label is the number of a class, for a model that has one output for each class or one for two.
inline bool are_classes(const limpid::Values& labels, limpid::Index outputs) {
  const auto classes = static_cast<double>(std::max<limpid::Index>(2, outputs));
  return std::all_of(labels.begin(), labels.end(),
                     [&](double y) { return y >= 0 && y < classes && y == std::floor(y); });
}

/// Returns the class that a model with one output per class gives the row. For any other model it returns 0.
inline limpid::Index leading_output(const limpid::TreeEnsemble& model, const limpid::DataView& row) {
  const limpid::Matrix answer = model.predict(row);
  if (!are_probabilities(model, answer)) return 0;
  return std::max_element(answer.data(), answer.data() + answer.size()) - answer.data();
}

/// Without --output, the decision of a model with several outputs is the largest of them, whatever the cutoff.
inline void refuse_idle_cutoff(const Arguments& arguments, const limpid::TreeEnsemble& model) {
  refuse_option(arguments.cutoff && model.outputs() > 1 && !arguments.output, "--cutoff",
                "where the class is the largest of several outputs; say with --output which one it is about");
}

}  // namespace explain
