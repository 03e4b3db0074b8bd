#pragma once
#include <limpid/core/model.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/games/player_lists.hpp>
#include <limpid/detail/linear/terms.hpp>
#include <limpid/detail/maps/apply.hpp>
#include <limpid/detail/tree_shap/sharing.hpp>
#include <limpid/shap/values.hpp>

// The closed form for a sum of terms. A column changes the worth of every coalition that it joins by the same amount:
// its term in the row, less its term's mean over the background. That is therefore its Shapley value, and a group's is
// the sum of its columns'.
namespace limpid::detail::shap {

LIMPID_DEFERRED
class CentredTerms {
 public:
  /// The model's own description must have `additive`. Neither the model nor the background is kept.
  CentredTerms(const char* function, const ModelRef& model, const games::BackgroundRows& background,
               const Schema& schema, const FeatureList& listed)
      : function_(function),
        terms_(model.description().additive),
        excluded_(model.description().excluded),
        features_(background.table.cols()),
        outputs_(terms_->intercepts.size()) {
    const call::ComparedRows compared = call::compared_rows(background.table, background.rows);
    const call::ModelCalls<> calls(function, model, compared.rows, schema);
    schema_ = calls.schema();
    require_terms_agree(Access::inside(model), compared);
    const Players all = Players::grouped(schema_, features_);
    empty_.players = listed.empty() ? all : games::players_holding(all, calls.columns(listed));
    for (Index column = 0; column < features_; ++column) {
      player_of_.push_back(empty_.players.holding(column));
      if (player_of_.back() < 0) absent_.emplace_back(column, compared.rows(0, column));
    }
    uses_slopes_ = player_of_ == first_indices(features_) && slopes_give_terms(compared.rows);
    take_means(background);
    empty_.about = calls.about("Linear SHAP", {{"background rows", background.rows.size()}}, background.seed);
  }

  [[nodiscard]] Index features() const { return features_; }

  /// Returns a result without rows.
  [[nodiscard]] const ShapValues& empty() const { return empty_; }

  [[nodiscard]] ShapValues explain(const DataView& data, const Execution& execution) const {
    require_columns(function_, "data", data, features_);
    ShapValues shap = empty_;
    shap.values.resize(data.rows(), outputs_ * shap.features());
    write_batch(data, shap.values.data(), execution);
    return shap;
  }

  /// Writes the values of rows that fit the model, laid out as in `ShapValues::values`.
  void write_batch(const DataView& data, double* values, const Execution& execution) const {
    const Index step = block_rows();
    const Index blocks = ceil_div(data.rows(), step);
    List<Scratch> scratch(worker_count(execution, blocks));
    parallel_for(blocks, execution, [&](Index block, Index worker) {
      const Index first = block * step;
      write_values(data.slice(first, std::min(step, data.rows() - first)), scratch[worker],
                   values + first * outputs_ * empty_.features());
    });
  }

  void explain_row(const DataView& row, double* values) const {
    const typename tree_shap::Pool<Scratch>::Loan scratch(row_scratch_);
    write_values(row, scratch.item(), values);
  }

 private:
  struct Scratch {
    Matrix rows;
    Matrix terms;
  };

  [[nodiscard]] Index block_rows() const {
    constexpr Index cached_terms = Index{1} << 14;  // With their rows they take 256 KB, half of a usual L2 cache.
    return ceil_div(cached_terms, outputs_ * features_);
  }

  void fill(const Matrix& rows, Matrix& terms) const {
    linear::fill_terms(function_, *terms_, rows, terms);
    for (Index i = 0; i < terms.size(); ++i) {
      if (std::isfinite(terms.data()[i])) continue;
      fail<ModelError>(function_, "the model's term for '", schema_.name(i % features_), "' is ", terms.data()[i],
                       " where that column holds ", rows(i / terms.cols(), i % features_));
    }
  }

  /// Returns whether the model's slopes give exactly its terms on these rows, so that they can stand in for them.
  [[nodiscard]] bool slopes_give_terms(const Matrix& rows) const {
    const Matrix& slopes = terms_->slopes;
    if (slopes.size() == 0) return false;
    Matrix terms;
    fill(rows, terms);
    for (Index i = 0; i < terms.size(); ++i) {
      const double slope = slopes.data()[i % slopes.size()];
      if (terms.data()[i] != (slope == 0 ? 0 : slope * rows(i / terms.cols(), i % features_))) return false;
    }
    return true;
  }

  void require_terms_agree(const call::ErasedModel& model, const call::ComparedRows& compared) const {
    Matrix terms;
    fill(compared.rows, terms);
    Matrix sums(terms.rows(), outputs_);
    Matrix sizes(terms.rows(), outputs_);
    for (Index line = 0; line < sums.size(); ++line) {
      double sum = terms_->intercepts[line % outputs_];
      double size = std::abs(sum);
      for (const double term : Row(terms.data() + line * features_, static_cast<std::size_t>(features_))) {
        sum += term;
        size += std::abs(term);
      }
      sums.data()[line] = sum;
      sizes.data()[line] = size;
    }
    call::require_claim_holds(function_, model, compared,
                              {.member = "additive", .parts = "terms", .answers = sums, .sizes = sizes});
  }

  /// The mean is taken of the distances from the first row's terms, so that a constant column gets exactly 0.
  void take_means(const games::BackgroundRows& background) {
    List<double> shifts(outputs_ * features_, 0.0);
    Scratch scratch;
    for (Index first = 0; first < background.rows.size(); first += block_rows()) {
      scratch.rows.resize(std::min(block_rows(), background.rows.size() - first), features_);
      for (Index i = 0; i < scratch.rows.rows(); ++i) {
        background.table.copy_row(background.rows[first + i], scratch.rows.data() + i * features_);
      }
      call::require_none_excluded(function_, excluded_, schema_, scratch.rows);
      fill(scratch.rows, scratch.terms);
      if (first == 0) means_ = List<double>(scratch.terms.data(), scratch.terms.data() + shifts.size());
      for (Index i = 0; i < scratch.terms.rows(); ++i) {
        const double share = background.shares[first + i];
        for (Index t = 0; t < shifts.size(); ++t) shifts[t] += share * (scratch.terms(i, t) - means_[t]);
      }
    }
    empty_.base_values = terms_->intercepts;
    for (Index t = 0; t < shifts.size(); ++t) {
      means_[t] += shifts[t];
      empty_.base_values[t / features_] += means_[t];
    }
  }

  /// Writes the values of a plain linear model whose players are its columns, in one pass. Returns whether they are all
  /// finite; if not, the model's own terms must say what is wrong.
  [[nodiscard]] bool write_from_slopes(const DataView& rows, double* values) const {
    bool are_finite = true;
    rows.visit([&](const auto& value) {
      for (Index line = 0; line < rows.rows() * outputs_; ++line, values += features_) {
        const Index row = line / outputs_;
        const double* const slopes = terms_->slopes.data() + line % outputs_ * features_;
        const double* const means = means_.data() + line % outputs_ * features_;
        for (Index column = 0; column < features_; ++column) {
          // A column that the model does not read may hold anything.
          values[column] =
              slopes[column] == 0 ? 0 : maps::rounded_product(slopes[column], value(row, column)) - means[column];
          are_finite &= std::isfinite(values[column]);
        }
      }
    });
    return are_finite;
  }

  /// Writes the values of the rows, laid out as in `ShapValues::values`.
  void write_values(const DataView& rows, Scratch& scratch, double* values) const {
    call::require_none_excluded(function_, excluded_, schema_, rows);
    if (uses_slopes_ && write_from_slopes(rows, values)) return;
    scratch.rows.resize(rows.rows(), features_);
    rows.copy_to(scratch.rows.data());
    for (const auto& [column, stand_in] : absent_) {
      for (Index row = 0; row < rows.rows(); ++row) scratch.rows(row, column) = stand_in;
    }
    fill(scratch.rows, scratch.terms);
    const Index players = empty_.features();
    const Index lines = rows.rows() * outputs_;
    std::fill_n(values, lines * players, 0.0);
    for (Index line = 0; line < lines; ++line, values += players) {
      const double* const terms = scratch.terms.data() + line * features_;
      const double* const means = means_.data() + line % outputs_ * features_;
      for (Index column = 0; column < features_; ++column) {
        if (player_of_[column] >= 0) values[player_of_[column]] += terms[column] - means[column];
      }
    }
  }

  const char* function_;
  std::shared_ptr<const AdditiveTerms> terms_;
  List<ExcludedValues> excluded_;
  Index features_;
  Index outputs_;
  Schema schema_;
  ShapValues empty_;
  bool uses_slopes_ = false;
  List<double> means_;     // These are laid out like a row of terms.
  List<Index> player_of_;  // For each column, the position of its player or -1.
  // The columns that do not play, each with a value from the background, since a row's own may be one that is refused.
  List<std::pair<Index, double>> absent_;
  mutable tree_shap::Pool<Scratch> row_scratch_;
};

}  // namespace limpid::detail::shap
