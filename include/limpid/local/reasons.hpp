#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/result.hpp>
#include <limpid/shap/values.hpp>

// Reason codes: which characteristics counted most against this case? A *characteristic* is a feature, or several
// under one `ReasonCode`. The entry point is `reasons`, at the end.
namespace limpid {

/// The caller's words for one characteristic: `{"D1", "Debt is high for the income", {"debt", "income"}}`.
struct ReasonCode {
  std::string code{};
  std::string text{};  ///< If it is empty, the name of the code's most adverse feature stands in.

  /// The features or groups that describe it, by column number or by the names in the SHAP values. Their contributions
  /// are added before ranking. A feature belongs to one code at most.
  FeatureList features{};

  /// This replaces `text` when the value is missing. By default the reason says which value is missing.
  std::string missing_text{};
};

struct ReasonOptions {
  Index top = 4;                          ///< The most reasons to list.
  Direction adverse = Direction::rising;  ///< The way of the output that is bad for the case: `rising` for a risk.
  List<ReasonCode> codes{};               ///< A feature without a code goes by its name.
  double near_tie = 0.05;                 ///< A reason nearly ties if the next is smaller by at most this share.
  Index output = 0;                       ///< The output of the SHAP values to rank.
};

/// One characteristic that counted against the case.
struct Reason {
  std::string code{};        ///< The caller's code, or else the feature's name.
  std::string text{};        ///< The words to show.
  List<Index> features{};    ///< The columns whose contributions were added.
  double contribution = 0;   ///< Their sum, with the sign and in the units of the SHAP values.
  bool is_missing = false;   ///< Its most adverse feature or group has no value in the row.
  bool nearly_ties = false;  ///< The next reason, listed or not, is within `near_tie` of it.
};

struct Reasons {
  /// The most adverse first, and of two equal ones the earlier feature. There are fewer than `top` if fewer are
  /// adverse.
  List<Reason> reasons{};
  Index output = 0;   ///< The output that was ranked.
  About about{};      ///< That of the SHAP values, with the adverse direction as a further setting.
  Players players{};  ///< Those of the SHAP values.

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
/// This ranks contributions. Whether that meets a law's demands is for the caller to establish.
/// @throws InvalidArgument if the data does not match the values, the row or output is out of range, `adverse` is
/// `Direction::any`, `top` is below 1, or the codes name an unknown feature, share one, or split a group.
LIMPID_ENTRY
[[nodiscard]] Reasons reasons(const ShapValues& shap, Index row, const DataView& data,
                              const ReasonOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/reasons/reasons_impl.hpp>
#endif
