#pragma once
#include <limpid/core/values.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/report/case_study.hpp>
#include <limpid/shap/values.hpp>
#include <optional>

namespace limpid {

/// One HTML page for whoever validates a model. Fill in the results that you have, and call `html`; a part of the page
/// without any is left out. The report owns copies of all that it is given.
///
///     limpid::ValidationReport report{.title = "Default risk, version 3"};
///     report.importance = limpid::permutation_importance(model, X, y, limpid::metrics::auc);
///     limpid::write_file("report.html", report.html());
struct ValidationReport {
  /// How the output follows one feature.
  struct Effect {
    PartialDependence dependence{};
    std::optional<AleCurve> ale{};  ///< It must be of the same feature.
  };

  using Case = CaseStudy;

  std::string title = "Model report";

  /// The names, kinds and category labels for every part, as in `PlotOptions::schema`. Without it, each result's own
  /// apply. It changes how a result is shown, and not how it was computed.
  Schema schema{};

  Index output = 0;         ///< The output that `effects` and `shap` are drawn for.
  List<Setting> facts{};    ///< A table under the title, about the model and the data.
  List<Setting> quality{};  ///< A table of metrics, by name.
  Values predictions{};     ///< One number for each row, for a histogram.
  /// The true outcomes of those rows. If all are 0 or 1, the histogram shows the rows with a 1 as those that have the
  /// class of `output`. It shows none for a model whose `meaning` has another task than to classify.
  Values labels{};

  /// What the model's outputs mean. The page then states its task and classes, and the histogram names its unit.
  OutputMeaning meaning{};
  Index outputs = 1;  ///< How many outputs the model has, which tells the class that `output` is about.

  std::optional<Importance> importance{};
  std::optional<Correlations> correlations{};
  double correlation_threshold = 0.9;  ///< The strongest 12 pairs whose absolute correlation exceeds it are listed.
  List<Effect> effects{};
  std::optional<ShapValues> shap{};
  Matrix explained_rows{};  ///< The rows behind `shap`. With them, the page has a beeswarm too.
  List<Case> cases{};

  /// Returns the page. It holds its pictures and no script, and loads nothing from outside.
  /// @throws InvalidArgument if the schema, an output or some rows do not fit the result that they go with.
  LIMPID_ENTRY
  [[nodiscard]] std::string html() const;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/html/validation_report_impl.hpp>
#endif
