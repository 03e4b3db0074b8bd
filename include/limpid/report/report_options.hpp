#pragma once
#include <limpid/core/class_key.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/values.hpp>
#include <limpid/local/constraint.hpp>
#include <limpid/validation/segments.hpp>
#include <optional>

// The options of `validation_report`, which is in validation_report.hpp.
namespace limpid {

/// Rows from a later time, with the same columns and codes. Only `data` is needed: `{.data = X2027, .labels = y2027}`.
struct LaterPeriod {
  DataView data{};   ///< Without rows, the report has no part on drift.
  Labels labels{};   ///< Quality is compared if both periods have some.
  Values weights{};  ///< A row counts in proportion to its weight.
  Values queries{};  ///< For a ranker with labels, the number of each row's query.
};

/// Another model for the same task, of any type, or none. It is kept as `described` keeps a model.
struct Challenger {
  Challenger() = default;

  /// Lets any model stand as the option: `{.challenger = other}`.
  template <Model M>
  Challenger(M&& other) : model(described(std::forward<M>(other))) {}  // NOLINT(bugprone-forwarding-reference-overload)

  std::optional<ModelRef> model{};  ///< It is empty if there is no challenger.
};

/// The options of `validation_report`.
struct ReportOptions {
  std::string title = "Model report";  ///< The heading of the page.
  std::string outcome{};               ///< What the labels are called, such as "price", for the page's sentences.

  /// The output above which a row gets its class. By default it is the model's own. For a model without classes, it
  /// gives the rows a decision, and so the cases a counterfactual and an anchor.
  std::optional<double> cutoff{};
  /// The output that the page is about. By default it is the only one, or the second of two classes. With more, the
  /// page covers all, and shows each feature on the one that it moves most.
  std::optional<Index> output{};
  Values weights{};  ///< A row counts as if it were repeated in proportion to its weight.
  Values queries{};  ///< For a ranker with labels, the number of each row's query.

  List<Grouping> by{};      ///< Each divides the rows into segments: `{"sex"}`, or `{{"branch", words}}`.
  LaterPeriod later{};      ///< It is compared with the table, for drift.
  Challenger challenger{};  ///< It is compared with the model, and matched to it as `compare_models` says.

  /// The rows that are told in detail, 50 at most. By default a few telling ones are. With `List<Index>()` none is, and
  /// the page then holds no row at all.
  std::optional<List<Index>> cases{};
  std::optional<ClassKey> adverse_class{};  ///< The class that is bad for a case, whose reasons then come first.
  List<Constraint> constraints{};           ///< What the cases' counterfactuals may change.

  /// The typical rows that contributions and cases are measured against. By default they are the table's own.
  DataView background{};
  Values background_weights{};  ///< One for each row of `background`. They are equal by default.

  /// The most rows that the model and the challenger are asked about in all, the tables' own included. What it does not
  /// pay for is left out, and the page says so. By default it is the tables' rows plus 2,000,000, or 20,000 for each
  /// feature where that is more. Trees, which limpid reads itself, get ten times as much.
  Index budget = 0;

  List<Setting> facts{};   ///< Further lines about the model and the data, such as the names of their files.
  std::string date{};      ///< By default it is today's in UTC, as "2027-01-31". Nothing else differs between two runs.
  std::uint64_t seed = 0;  ///< It decides every sample that the report draws.
  Schema schema{};         ///< The model's own by default. The report heeds each feature's `monotone` and `sensitive`.
  Execution execution{};   ///< Threads, progress and cancellation.
};

}  // namespace limpid
