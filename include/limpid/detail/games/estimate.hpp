#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/shap/interactions.hpp>
#include <limpid/shap/table_masker.hpp>

// What the estimators share: one game's result, and the loop that makes a game of each row of a table.

namespace limpid::detail::games {

/// Of one output, for a game's active players.
struct Estimate {
  List<double> values{};
  List<double> errors{};  ///< Standard errors. Empty if the values are exact.

  [[nodiscard]] double largest_error() const {
    return errors.empty() ? 0 : *std::max_element(errors.begin(), errors.end());
  }
};

[[nodiscard]] inline bool are_precise(const List<Estimate>& estimates, double precision) {
  return std::all_of(estimates.begin(), estimates.end(),
                     [&](const Estimate& estimate) { return estimate.largest_error() <= precision; });
}

/// `base` starts with the worth of the empty coalition.
LIMPID_DEFERRED
[[nodiscard]] ShapValues game_result(const CoalitionCalls& play, const Matrix& base, const List<Estimate>& estimates,
                                     bool has_errors, About about) {
  const Index all = play.game().players.size();
  ShapValues shap{.values = Matrix::Zero(1, estimates.size() * all),
                  .base_values = {base.data(), base.data() + base.cols()},
                  .players = play.game().players,
                  .about = std::move(about),
                  .clipped = play.clipped()};
  if (has_errors) shap.standard_errors = shap.values;
  for (Index k = 0; k < estimates.size(); ++k) {
    for (Index p = 0; p < play.players(); ++p) {
      shap.values(0, k * all + play.active()[p]) = estimates[k].values[p];
      if (has_errors && !estimates[k].errors.empty()) {
        shap.standard_errors(0, k * all + play.active()[p]) = estimates[k].errors[p];
      }
    }
  }
  return shap;
}

/// Explains a game as the row `Execution::first_row`.
using Estimator = std::function<ShapInteractions(const Game&, const Execution&)>;

/// Threads take rows if there are enough for all of them, and otherwise share each row's coalitions.
LIMPID_DEFERRED
[[nodiscard]] ShapInteractions explain_rows(const char* function, const std::shared_ptr<const TableMasker<>>& masker,
                                            DataView data, const Estimator& estimator, const Execution& execution) {
  require_columns(function, "data", data, masker->features());
  ShapInteractions all;
  std::mutex mutex;
  const auto explain = [&](Index row, Execution own) {
    own.first_row += row;
    const ShapInteractions one = estimator(TableMasker<>::game(masker, data.row(row)), own);
    const std::lock_guard lock(mutex);
    const bool is_first = all.shap.rows() == 0;
    const auto place = [&](Matrix& rows, const Matrix& from) {
      if (is_first) rows.resize(from.size() > 0 ? data.rows() : 0, from.cols());
      call::require_same_outputs(function, rows.cols(), from.cols());
      std::copy_n(from.data(), from.size(), rows.data() + row * rows.cols());
    };
    place(all.shap.values, one.shap.values);
    place(all.shap.standard_errors, one.shap.standard_errors);
    place(all.pair_values, one.pair_values);
    const Index model_rows = all.shap.about.model_rows + one.shap.about.model_rows;
    if (row == 0) {
      all.shap.base_values = one.shap.base_values;
      all.shap.players = one.shap.players;
      all.shap.about = one.shap.about;
      all.pairs = one.pairs;
    }
    all.shap.about.model_rows = model_rows;
    all.shap.clipped += one.shap.clipped;
  };
  if (data.rows() >= worker_count(execution, 1 << 16)) {
    parallel_for(data.rows(), execution,
                 [&](Index row, Index /*worker*/) { explain(row, data.rows() > 1 ? serial(execution) : execution); });
  } else {
    for (Index row = 0; row < data.rows(); ++row) explain(row, nth_stage(execution, row, data.rows()));
  }
  all.about = all.shap.about;
  all.players = all.shap.players;
  return all;
}

/// Runs `estimate(game, options, execution)` on the game of each row.
template <class Options, class Result>
[[nodiscard]] ShapInteractions explain_table(const char* function, const ModelRef& model, DataView data,
                                             DataView background, const Options& options,
                                             Result (*estimate)(const Game&, const Options&, const Execution&)) {
  const auto masker =
      std::make_shared<const TableMasker<>>(function, model, background, options.masking, options.schema, options.seed);
  const auto estimator = [&](const Game& game, const Execution& execution) {
    return ShapInteractions{estimate(game, options, execution)};
  };
  return explain_rows(function, masker, data, estimator, options.execution);
}

}  // namespace limpid::detail::games
