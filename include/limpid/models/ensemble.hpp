#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/sparse_view.hpp>
#include <limpid/detail/made_on_demand.hpp>
#include <limpid/models/parts.hpp>
#include <memory>

namespace limpid {

namespace detail::trees {
LIMPID_DEFERRED
class Predictor;
}  // namespace detail::trees

namespace detail::sparse {
LIMPID_DEFERRED
class Narrowing;
}  // namespace detail::sparse

/// A forest or boosted model from any library, in one form. It comes from `load_model`, from `fit_random_forest`, or
/// from `EnsembleParts` that you fill yourself. It is a `Model`, and the methods make use of its trees.
///
///     const limpid::TreeEnsemble model = limpid::load_model("model.json");
///     const limpid::Matrix probabilities = model.predict(X);
///     const limpid::Matrix log_odds = model.margin().predict(X);
///
/// It never changes: copies are cheap, share the trees, and are safe to use from any number of threads. It takes no
/// lock, so a process may fork while another thread predicts.
class TreeEnsemble {
 public:
  /// Checks the parts, drops the nodes that no root reaches, and renumbers the others breadth first.
  /// @throws InvalidArgument, naming the tree and node, for a cycle, a bad index or a value that is not finite; and for
  /// any other part that breaks what `EnsembleParts` says of it.
  LIMPID_ENTRY
  explicit TreeEnsemble(EnsembleParts parts);

  /// Returns a row of `outputs()` predictions for each row of `data`, which has one column for each feature. A binary
  /// classifier has one output, the probability of the positive class. NaN is a missing value. The bits are the same
  /// however the rows are batched, and on any number of threads.
  /// @throws InvalidArgument if the data is empty or has the wrong number of columns, and Cancelled on request.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(DataView data, const Execution& execution = {}) const;

  /// Does the same for sparse rows, with the same bits. An absent value is what `EnsembleParts::absent` says. Neither
  /// time nor memory depends on the columns that no tree reads. The first call makes a second copy of the trees.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(const SparseView& data, const Execution& execution = {}) const;

  /// Returns the same model without its link, and so without output steps. `predict` and every method then work on
  /// the margin (the raw score).
  [[nodiscard]] TreeEnsemble margin() const {
    TreeEnsemble raw = *this;
    raw.is_margin_ = !parts().link.is_identity();
    return raw;
  }

  /// Returns how many columns the model takes.
  [[nodiscard]] Index features() const { return parts().features; }

  /// Returns how many numbers the model predicts for a row.
  [[nodiscard]] Index outputs() const { return parts().base.size(); }

  /// Returns whether any tree has linear models in its leaves. The methods' fast paths do not apply to such a model.
  [[nodiscard]] bool has_linear_leaves() const { return inside_->has_linear_leaves; }

  /// Returns what the outputs of `predict` mean. After `margin()`, the unit and the cutoff are those of the margin.
  /// Where the prediction falls as the margin rises, the margin is about the other of two classes, so they change
  /// places.
  LIMPID_ENTRY
  [[nodiscard]] OutputMeaning meaning() const;

  // A temporary model returns copies of the following, since references to them would dangle.

  /// Returns the trees, in the order in which they are added up.
  [[nodiscard]] const List<Tree>& trees() const& { return parts().trees; }
  [[nodiscard]] List<Tree> trees() const&& { return parts().trees; }

  /// Returns the features' names and kinds. The schema is empty if the model's source gave none.
  [[nodiscard]] const Schema& schema() const& { return parts().schema; }
  [[nodiscard]] Schema schema() const&& { return parts().schema; }

  /// Returns the link that `predict` applies, which is the identity after `margin()`.
  [[nodiscard]] const Link& link() const& { return is_margin_ ? inside_->no_link : parts().link; }
  [[nodiscard]] Link link() const&& { return link(); }

  /// Returns whether `margin()` has set a link aside.
  [[nodiscard]] bool is_margin() const { return is_margin_; }

  /// Returns what the model was built from, with the nodes renumbered. The parts keep their link after `margin()`.
  [[nodiscard]] const EnsembleParts& parts() const& { return inside_->parts; }
  [[nodiscard]] EnsembleParts parts() const&& { return inside_->parts; }

  /// Returns, for each feature, 1 if some split or linear leaf looks at it or it is the offset, and otherwise 0.
  [[nodiscard]] const List<char>& is_read() const& { return inside_->is_read; }
  [[nodiscard]] List<char> is_read() const&& { return inside_->is_read; }

 private:
  friend struct detail::Access;

  struct Inside {
    EnsembleParts parts;
    Link no_link;
    List<char> is_read;
    List<Index> columns_read;  // These are the features whose flag is set.
    bool has_linear_leaves = false;
    double margin_rounding = 0;
    double relative_margin_rounding = 0;
    std::optional<double> missing_value;
    std::shared_ptr<const detail::trees::Predictor<>> predictor;  // It refers to `parts`.
    mutable detail::MadeOnDemand<std::shared_ptr<const detail::sparse::Narrowing<>>> narrowing;
    mutable detail::MadeOnDemand<TreeEnsemble> narrow_trees;
  };

  std::shared_ptr<const Inside> inside_;
  bool is_margin_ = false;
};

namespace detail::trees {
LIMPID_ENTRY
[[nodiscard]] ModelDescription description_of(const TreeEnsemble& model);
}  // namespace detail::trees

namespace detail::sparse {
/// These two are made on the first call, and shared by all copies of the model.
LIMPID_ENTRY
[[nodiscard]] const std::shared_ptr<const Narrowing<>>& narrowing_of(const TreeEnsemble& model);
LIMPID_ENTRY
[[nodiscard]] TreeEnsemble narrow_trees_of(const TreeEnsemble& model);
}  // namespace detail::sparse

/// A tree ensemble tells the methods about itself in the same way as any other type: its schema, its meaning, its
/// sizes, the features that it reads, its scale, its trees, its marker for missing values, its library's rounding, and
/// its boosting rounds if they are not all those of its file.
template <std::same_as<TreeEnsemble> Trees>
struct ModelTraits<Trees> {
  static ModelDescription describe(const Trees& model) { return detail::trees::description_of(model); }
  static Matrix predict(const Trees& model, const Matrix& rows) { return model.predict(rows); }
};

template <>
inline constexpr bool detail::call::is_its_own_trees<TreeEnsemble> = true;

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/sparse/prediction_impl.hpp>
#include <limpid/detail/trees/ensemble_impl.hpp>
#endif
