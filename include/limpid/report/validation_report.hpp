#pragma once
#include <limpid/global/ale.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/report/case_study.hpp>
#include <limpid/report/finding.hpp>
#include <limpid/report/report_options.hpp>
#include <limpid/validation/challenger.hpp>
#include <limpid/validation/performance.hpp>
#include <limpid/validation/periods.hpp>
#include <limpid/validation/profiles.hpp>

// One HTML page for whoever validates a model. The entry point is `validation_report`, at the end.
//
//     limpid::write_file("report.html", limpid::validation_report(model, X, y, {.by = {"sex"}}).html());
namespace limpid {

/// The results behind the page, all of which it owns. `validation_report` fills them in. You may change any before you
/// call `html`, or fill in a report of your own; a part of the page without results is left out.
struct ValidationReport {
  /// How the output follows one feature.
  struct Effect {
    PartialDependence dependence{};  ///< It also says which feature this is.
    std::optional<AleCurve> ale{};   ///< It must be of the same feature.
  };

  /// The type of the entries of `cases`.
  using Case = CaseStudy;

  std::string title = "Model report";  ///< The heading of the page.

  /// The names, kinds and category labels for every part, as in `PlotOptions::schema`. Without it, each result's own
  /// apply. It changes how a result is shown, and not how it was computed.
  Schema schema{};

  Index output = 0;         ///< The output that `effects` and `shap` are drawn for.
  List<Setting> facts{};    ///< Lines about the model and the data.
  List<Setting> quality{};  ///< Metrics by name, for the first screen. Without them, it has those of `performance`.
  Values predictions{};     ///< One number for each row, for a histogram, in a report without `performance`.
  /// The true outcomes of those rows. If all are 0 or 1, the histogram shows the rows with a 1 as those that have the
  /// class of `output`. It shows none for a model whose `meaning` has another task than to classify.
  Values labels{};

  OutputMeaning meaning{};  ///< What the model's outputs mean, with the cutoff that the page uses.
  Index outputs = 1;        ///< How many outputs the model has, which tells the class that `output` is about.

  std::optional<Importance> importance{};      ///< By permutation, which needs labels.
  std::optional<Correlations> correlations{};  ///< They are searched for twins.
  double correlation_threshold = 0.9;          ///< Features whose absolute correlation exceeds it are twins.
  List<Effect> effects{};                      ///< At most one for each feature.
  std::optional<ShapValues> shap{};            ///< The contributions of a sample of the rows.
  Matrix explained_rows{};  ///< The rows behind `shap`. With them, the page has a beeswarm and dependence plots too.
  List<Case> cases{};       ///< The only part of the page that shows single rows.

  std::string outcome{};  ///< What the labels are called.
  /// Whether features are ranked by all outputs together, and each is drawn for the one that it moves most.
  bool covers_all_outputs = false;
  std::optional<Performance> performance{};  ///< It needs labels.
  ResultList<FeatureProfile> profiles{};     ///< One for each one-hot group, and for each column outside one.
  List<Index> unused{};                      ///< The first column of each feature that the model is known not to read.
  List<Index> idle{};  ///< The same for those that it may read, but with which no prediction that was tried changed.
  std::optional<InteractionStrength> interactions{};  ///< How much the features act together, and which pairs do.
  List<Surface> surfaces{};                           ///< The joint effects of the strongest pairs.
  /// A verdict for each feature whose schema has a `monotone`. Where nothing can be proved about the model, rows of the
  /// table are tried, and the status is `fails` or `unknown`.
  List<Monotonicity> directions{};
  List<SegmentComparison> segments{};           ///< One for each of `ReportOptions::by`.
  std::optional<PeriodComparison> periods{};    ///< The table against `ReportOptions::later`.
  std::optional<ModelComparison> challenger{};  ///< The model against `ReportOptions::challenger`.

  std::string date{};  ///< The page shows it as it is written, such as "2027-01-31".
  /// Sixteen hexadecimal digits, which tell one version from another but are no defence against forgery. They come from
  /// the model's trees, or for any other model from its answers on the table.
  std::string model_fingerprint{};
  std::string data_fingerprint{};  ///< The same, from the table's values, labels, weights and queries, in their order.
  Index budget = 0;                ///< The most rows that the models could be asked about.
  Index model_rows = 0;            ///< How many they were asked about, or a fast path stood in for.
  List<std::string> omissions{};   ///< A sentence for each thing that was left out, with the reason.

  /// Returns what deserves a look, the gravest first, as the first screen lists it.
  LIMPID_ENTRY
  [[nodiscard]] List<Finding> findings() const;

  /// Returns the page. It is one file that loads nothing, and is complete without its small script.
  /// @throws InvalidArgument if the schema, an output or some rows do not fit the result that they go with.
  LIMPID_ENTRY
  [[nodiscard]] std::string html() const;
};

namespace detail::study {
LIMPID_ENTRY
ValidationReport study_model(const ModelRef& model, const DataView& data, const Labels& labels,
                             const ReportOptions& options);
}  // namespace detail::study

/// Studies any model on a table: its quality, what drives it, every feature's effect, and a few cases. All rows are
/// scored, and the slower methods use samples.
/// @param data One row for each case, preferably of cases that the model was not trained on.
/// @param labels The true class or value of each row, as `Labels` describes.
/// @throws InvalidArgument as `quality` does, if the budget does not cover the tables, or an option does not fit them.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] ValidationReport validation_report(M&& model, const DataView& data, const Labels& labels,
                                                 const ReportOptions& options) {
  return detail::study::study_model(ModelRef(model), data, labels, options);
}

/// These two do the same with the default options. They deduce the labels' type, since GCC would otherwise take
/// `{.title = "Loans"}` for labels as readily as for options.
template <Model M, std::convertible_to<Labels> Given>
[[nodiscard]] ValidationReport validation_report(M&& model, const DataView& data, const Given& labels) {
  return validation_report(model, data, labels, ReportOptions{});
}
template <Model M, class Label>
[[nodiscard]] ValidationReport validation_report(M&& model, const DataView& data, std::initializer_list<Label> labels) {
  return validation_report(model, data, List<Label>(labels), ReportOptions{});
}

/// Does the same without labels, and so without quality.
template <Model M>
[[nodiscard]] ValidationReport validation_report(M&& model, const DataView& data, const ReportOptions& options = {}) {
  return detail::study::study_model(ModelRef(model), data, Labels(), options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/findings/findings_impl.hpp>
#include <limpid/detail/html/validation_report_impl.hpp>
#include <limpid/detail/study/study_impl.hpp>
#endif
