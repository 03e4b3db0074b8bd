#pragma once
#include <algorithm>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid::detail::csv {

/// Notices raw columns that are given to the last step of a scikit-learn pipeline, whose file cannot tell that a scaler
/// came before it. All its thresholds are then small, and many columns lie far beyond them.
LIMPID_DEFERRED
class ScaleCheck {
 public:
  /// It passes every table for any other model. An anomaly detector is meant to be given far rows.
  explicit ScaleCheck(const TreeEnsemble* model = nullptr) {
    if (model == nullptr || !model->parts().source.starts_with("scikit-learn")) return;
    if (model->parts().meaning.task == Task::anomaly) return;
    List<Span> spans(model->features());
    for (const Tree& tree : model->trees()) {
      for (const Node& node : tree.nodes) {
        if (node.is_leaf() || node.category_set >= 0 || std::isinf(node.threshold)) continue;
        if (std::abs(node.threshold) > largest_scaled_value) return;
        Span& span = spans[node.feature];
        span = {std::min(span.least, node.threshold), std::max(span.most, node.threshold)};
      }
    }
    spans_ = std::move(spans);
    routing_ = model->parts().routing;
  }

  /// Complains if at least two of the columns that the trees split, and at least a quarter, are far.
  void check_rows(const Matrix& rows, const Schema& schema) const {
    if (rows.rows() < fewest_rows) return;
    Index split = 0;
    List<Index> far_columns;
    for (Index j = 0; j < std::min(spans_.size(), rows.cols()); ++j) {
      if (spans_[j].least > spans_[j].most) continue;
      ++split;
      if (is_far(rows, j)) far_columns.push_back(j);
    }
    if (far_columns.size() < 2 || 4 * far_columns.size() < split) return;
    files::malformed(
        "most values of ", far_columns.size(), " columns lie far beyond all of the model's splits, which for ",
        files::in_quotes(schema.name(far_columns[0])), " run from ", spans_[far_columns[0]].least, " to ",
        spans_[far_columns[0]].most, "; if the model is the last step of a pipeline, give it the transformed columns");
  }

 private:
  struct Span {
    double least = infinity;
    double most = -infinity;
  };

  /// A standardised value is beyond this in at most one row of 2,500.
  static constexpr double largest_scaled_value = 50;
  /// A value is far if it misses the span of the splits by that span's width, and by so many standard deviations.
  static constexpr double least_distance = 5;
  /// Fewer rows may just be unusual cases.
  static constexpr Index fewest_rows = 10;

  [[nodiscard]] bool is_far(const Matrix& rows, Index feature) const {
    const Span& span = spans_[feature];
    const double distance = std::max(span.most - span.least, least_distance);
    Index count = 0;
    for (Index i = 0; i < rows.rows(); ++i) {
      const double x = rows(i, feature);
      if (!routing_.is_missing(x) && (x < span.least - distance || x > span.most + distance)) ++count;
    }
    return 2 * count > rows.rows();
  }

  List<Span> spans_;
  Routing routing_;
};

}  // namespace limpid::detail::csv
