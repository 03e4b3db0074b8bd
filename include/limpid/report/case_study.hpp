#pragma once
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/shap/values.hpp>
#include <optional>

namespace limpid {

/// One row in detail, as the report tells it. `validation_report` fills in all that applies. By hand, `title`, `row`
/// and `shap` are enough, and the story leaves out what it is not given.
///
///     const limpid::CaseStudy one{.title = "Applicant 3", .row = X.row(3), .shap = explainer.explain(X.row(3))};
struct CaseStudy {
  std::string title{};                             ///< The heading of its card on the page.
  Vector row{};                                    ///< Its value of each feature.
  ShapValues shap{};                               ///< The explanation of that row alone.
  Index output = 0;                                ///< The output that the story and the contributions are about.
  std::optional<Counterfactual> counterfactual{};  ///< What would turn the decision.
  std::optional<Anchor> anchor{};                  ///< What keeps the decision.
  std::optional<LimeResult> lime{};  ///< It stands beside `shap` if it has the same scale, output and players.

  std::optional<Index> number{};  ///< The row's number in the caller's table.
  std::string chosen_as{};        ///< Such as "the nearest to the cutoff". It is empty if the caller chose the row.

  /// The model's outputs for the row. Without them, the story has the sum of `shap` in their place, and no decision.
  List<double> predictions{};
  OutputMeaning meaning{};  ///< What those outputs mean. Its own cutoff is not looked at.
  /// The row has the class of `output` above this. Without it, the largest of rival outputs decides.
  std::optional<double> cutoff{};
  std::optional<double> typical{};  ///< The mean of `output` over the table.
  /// The way in which `output` goes as the contributions rise. It is `any` behind a link that goes both ways.
  Direction link_direction = Direction::rising;
  /// The position of the class that is bad for a case. The story says so, and the reasons toward it come first.
  std::optional<Index> adverse_class{};

  std::string label{};             ///< What really happened: a class or an amount, in the caller's words.
  std::optional<bool> is_right{};  ///< Whether the decision agrees with the label.
  std::optional<double> error{};   ///< For an amount, the prediction less the label, in the label's units.

  List<Index> held_fixed{};  ///< The sensitive columns, which the counterfactual was not allowed to change.
  /// A sentence for each method that was left out, with the reason.
  List<std::string> omissions{};

  /// Returns the story in plain text: the decision, what really happened, and the main reasons. A `schema` replaces the
  /// names and labels that `shap` has, as `PlotOptions::schema` does.
  ///
  ///     The model decides for “bad”: it gives that a probability of 72.3%, above the cutoff of 50%. The average row
  ///     gets 28.1%. The true class is “good”, so the model is wrong. The main reasons for “bad” are that records is
  ///     yes and seniority is 0. On the other hand, income is 200.
  ///
  /// @throws InvalidArgument if the schema, the output or the row does not fit the results.
  LIMPID_ENTRY
  [[nodiscard]] std::string sentence(const Schema& schema = {}) const;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/study/story_impl.hpp>
#endif
