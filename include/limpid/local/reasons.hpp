#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/output_rules.hpp>
#include <limpid/core/result.hpp>
#include <limpid/shap/values.hpp>

// Reason codes: which characteristics counted most against this case? A *characteristic* is a feature, or several
// under one `ReasonCode`. The entry point is `reasons`, at the end.
namespace limpid {

/// The caller's words for one characteristic: `{"D1", "Debt is high for the income", {"debt", "income"}}`.
struct ReasonCode {
  std::string code{};  ///< What `Reason::code` reports, such as a number from the caller's list of notices.
  std::string text{};  ///< If it is empty, the name of the code's most adverse feature stands in.

  /// The features or groups that describe it, by column number or by the names in the SHAP values. Their contributions
  /// are added before ranking. A feature belongs to one code at most.
  FeatureList features{};

  /// This replaces `text` when the value is missing. By default the reason says which value is missing.
  std::string missing_text{};
};

/// What is adverse follows from `adverse_class`, or else from `output` and `adverse`. Without them it is class 1 of the
/// classes 0 and 1, true of false and true, and the rise of a single output that has no labels. The result then
/// says that this is assumed.
struct ReasonOptions {
  Index top = 4;                            ///< The most reasons to list.
  Direction adverse = Direction::any;       ///< The way of the output that is bad for the case: `rising` for a risk.
  List<ReasonCode> codes{};                 ///< A feature without a code goes by its name.
  double near_tie = 0.05;                   ///< A reason nearly ties if the next is smaller by at most this share.
  std::optional<Index> output{};            ///< The output of the SHAP values to rank.
  std::optional<ClassKey> adverse_class{};  ///< The class that is bad for the case, by its label: `"bad"`.
};

/// One characteristic that counted against the case.
struct Reason {
  std::string code{};        ///< The caller's code, or else the feature's name.
  std::string text{};        ///< The words to show.
  List<Index> features{};    ///< The columns whose contributions were added.
  double contribution = 0;   ///< Their sum, with the sign and in the units of the SHAP values.
  bool is_missing = false;   ///< Its most adverse feature or group has no value in the row.
  bool nearly_ties = false;  ///< The next reason, listed or not, is within `near_tie` or the sampling error of it.
  /// The row's value of its most adverse feature, as a label, a rounded number or "missing". A group has none.
  std::string value_text{};
};

/// What counted most against one case.
struct Reasons {
  /// The most adverse first, and of two equal ones the earlier feature. There are fewer than `top` if fewer are
  /// adverse.
  List<Reason> reasons{};
  Index output = 0;   ///< The output that was ranked.
  About about{};      ///< That of the SHAP values, with the adverse direction as a further setting.
  Players players{};  ///< Those of the SHAP values.
  /// The label of the class that the reasons lead toward. It is empty if the model has no such label.
  std::string adverse_class{};
  /// How many characteristics seem adverse and had room in the list, but lie too near 0 for the error of sampled SHAP
  /// values. More coalitions can settle them.
  Index undecided = 0;
  /// What was taken as adverse because the options do not say, such as "the second class". It is empty if they do.
  std::string assumed_adverse{};

  /// Returns the listed reason that a feature or group is a part of, or nothing if it is in none.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] std::optional<Reason> reason(const FeatureKey& feature) const;
};

/// Returns the main adverse reasons for row `row` of `shap`. `data` holds the rows that `shap` explains, and tells
/// which values were missing. Nothing is predicted.
///
///     const limpid::ShapValues shap = limpid::TreeShap(model, accepted).explain(X);
///     for (const limpid::Reason& reason : limpid::reasons(shap, 3, X).reasons) std::cout << reason.text << '\n';
///
/// Of sampled values, a contribution counts only beyond four standard errors, so that a feature which the model ignores
/// is not named.
///
/// This ranks contributions. Whether that meets a law's demands is for the caller to establish.
/// @throws InvalidArgument if the data does not match the values, the row or output is out of range, nothing
/// settles what is adverse, `top` is below 1, or the codes name an unknown feature, share one, or split a group.
LIMPID_ENTRY
[[nodiscard]] Reasons reasons(const ShapValues& shap, Index row, const DataView& data,
                              const ReasonOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/reasons/reasons_impl.hpp>
#endif
