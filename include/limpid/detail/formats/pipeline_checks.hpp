#pragma once
#include <algorithm>
#include <functional>
#include <limpid/core/model.hpp>
#include <limpid/detail/formats/step_json.hpp>
#include <limpid/detail/outputs/rounding.hpp>
#include <limpid/detail/outputs/row_errors.hpp>

// Compares a pipeline with the answers that its file records.
//
// The bound in a model's description holds for every row, and behind a steep calibration it is far too wide to tell one
// model from another. So each row's own error is followed through the steps here.
namespace limpid::detail::formats {

/// An exporter needs some dozens of rows. Each costs a pass through the whole file.
inline constexpr Index max_check_rows = 1024;

/// Sums in double that are taken in another order differ by about this share.
inline constexpr double double_roundoff = 1e-14;

/// Answers that were worked out one step at a time, without folding.
struct Estimate {
  Matrix answers;
  Matrix errors;                      ///< How far the library's rounding may take its own from each.
  double roundoff = double_roundoff;  ///< The share that each further map may add.
};

/// Gives the estimate for some rows.
using Estimator = std::function<Estimate(const Matrix&)>;

/// Returns the estimator of a model that has no steps of the file's in it.
LIMPID_DEFERRED
[[nodiscard]] Estimator estimator_of(const ModelRef& model) {
  return [model](const Matrix& rows) {
    const outputs::Rounding rounding{model.description().rounding, model.description().relative_rounding};
    Estimate estimate;
    estimate.answers = model.predict(rows);
    estimate.errors =
        estimate.answers.unaryExpr([&](double y) { return rounding.at(y) + double_roundoff * std::abs(y); });
    if (rounding.at(1) > 0) estimate.roundoff = outputs::function_roundoff;
    return estimate;
  };
}

LIMPID_DEFERRED
void follow_steps(const List<OutputStep>& steps, Estimate& estimate) {
  for (Index row = 0; row < estimate.answers.rows(); ++row) {
    outputs::follow_steps(steps, estimate.roundoff, &estimate.answers(row, 0), &estimate.errors(row, 0),
                          estimate.answers.cols());
  }
}

/// Returns the estimator of the mean of some models, whose outputs agree in number.
LIMPID_DEFERRED
[[nodiscard]] Estimator mean_estimator(List<Estimator> members) {
  return [members = std::move(members)](const Matrix& rows) {
    Estimate mean = members[0](rows);
    for (Index m = 1; m < members.size(); ++m) {
      const Estimate own = members[m](rows);
      mean.answers += own.answers;
      mean.errors += own.errors;
      mean.roundoff = std::max(mean.roundoff, own.roundoff);
    }
    mean.answers /= static_cast<double>(members.size());
    mean.errors /= static_cast<double>(members.size());
    return mean;
  };
}

/// The rows and answers under a file's key `checks`, which must outlive it.
LIMPID_DEFERRED
class Checks {
 public:
  explicit Checks(const json::Document& saved) : rows_(saved["rows"].items()) {
    const List<json::Document>& answers = saved["answers"].items();
    if (rows_.empty()) files::malformed("its checks have no rows");
    require_within_limit(rows_.size(), max_check_rows, "check rows");
    if (answers.size() != rows_.size()) {
      files::malformed("its checks have ", rows_.size(), " rows but ", answers.size(), " answers");
    }
    for (const json::Document& answer : answers) {
      answers_.push_back(answer.numbers(answers_.empty() ? json::any_count : answers_[0].size()));
      if (!maps::are_finite(answers_.back())) files::malformed("its checks have an answer that is not finite");
    }
  }

  /// Returns how many columns the rows have.
  [[nodiscard]] Index columns() const { return size_of(rows_[0]); }

  /// Requires the model, as the methods see it, and the estimator to give the recorded answers.
  void require_passed(const ModelRef& model, const Estimator& estimator) const {
    const ModelDescription& facts = model.description();
    if (facts.outputs != answers_[0].size()) {
      files::malformed("its checks have ", answers_[0].size(), " outputs but its model has ", facts.outputs);
    }
    const List<Size> sizes = output_sizes();
    // Going row by row holds no more than one row of every derived table.
    for (Index r = 0; r < rows_.size(); ++r) {
      at_place("check row", r, [&] {
        const auto [estimate, whole] = files::complaining([&] {
          const Matrix row = row_of(rows_[r], facts.schema);
          const Estimate stepwise = estimator(row);
          return std::pair(stepwise, model.predict(row));
        });
        for (Index k = 0; k < facts.outputs; ++k) {
          const double recorded = answers_[r][k];
          const double allowed = estimate.errors(0, k) + sizes[k].slack_at(recorded);
          require_close(estimate.answers(0, k), recorded, allowed);
          require_close(whole(0, k), recorded, allowed);
        }
      });
    }
  }

 private:
  /// How large the recorded answers of one output are.
  struct Size {
    double spread = 0;
    double median = 0;
    double largest = 0;

    /// Returns room for what no bound follows: the last digits of a library's functions, and terms that cancel. It is
    /// measured by the smaller of two sizes, so that neither a large mean nor one wild answer hides a difference.
    [[nodiscard]] double slack_at(double answer) const {
      constexpr double share_of_variation = 1e-6;
      constexpr double share_of_answer = 1e-12;
      return share_of_variation * std::min(spread, std::abs(answer) + median) +
             share_of_answer * std::max(std::abs(answer), std::min(1.0, largest));
    }
  };

  [[nodiscard]] List<Size> output_sizes() const {
    List<Size> sizes(answers_[0].size());
    List<double> column(answers_.size());
    for (Index k = 0; k < sizes.size(); ++k) {
      for (Index r = 0; r < column.size(); ++r) column[r] = answers_[r][k];
      std::sort(column.begin(), column.end());
      sizes[k] = {.spread = column.back() - column.front(),
                  .median = std::abs(column[column.size() / 2]),
                  .largest = std::max(-column.front(), column.back())};
    }
    return sizes;
  }

  [[nodiscard]] static Index size_of(const json::Document& row) {
    return row.holds_only_numbers() ? row.numbers().size() : row.items().size();
  }

  [[nodiscard]] Matrix row_of(const json::Document& saved, const Schema& schema) const {
    Matrix row(1, columns());
    if (size_of(saved) != row.cols()) files::malformed("it has ", size_of(saved), " values instead of ", row.cols());
    if (saved.holds_only_numbers()) {
      const List<double> values = saved.numbers();
      std::copy(values.begin(), values.end(), row.data());
      return row;
    }
    for (Index j = 0; j < row.cols(); ++j) {
      const json::Document& cell = saved.items()[j];
      row(0, j) = cell.type() == json::Document::Type::object ? schema.code(j, cell["label"].text()) : cell.number();
    }
    return row;
  }

  static void require_close(double answer, double recorded, double allowed) {
    if (std::isfinite(answer) && std::abs(answer - recorded) <= allowed) return;
    files::malformed("limpid predicts ", answer, " where the estimator itself gave ", recorded,
                     ", so the file does not describe that estimator; it was changed, or has a step that the exporter "
                     "misread");
  }

  const List<json::Document>& rows_;
  List<List<double>> answers_;
};

}  // namespace limpid::detail::formats
