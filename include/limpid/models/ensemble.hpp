#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/model.hpp>
#include <limpid/detail/call/erased.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <limpid/detail/trees/predictor.hpp>
#include <memory>

namespace limpid {

/// A forest or boosted model from any library, in one form. It is a `Model`, and the methods make use of its trees.
/// It never changes: copies are cheap, share the trees, and are safe to use from any number of threads.
class TreeEnsemble {
 public:
  /// Drops nodes that the root does not reach.
  /// @throws InvalidArgument, naming the tree and node, for a cycle, a bad index or a value that is not finite.
  LIMPID_DEFERRED
  explicit TreeEnsemble(EnsembleParts parts)
      : shared_(std::make_shared<const Shared<>>(detail::trees::normalised(std::move(parts)))),
        link_(shared_->parts.link) {}

  [[nodiscard]] Index features() const { return parts().features; }
  [[nodiscard]] Index outputs() const { return parts().base.size(); }
  [[nodiscard]] const List<Tree>& trees() const { return parts().trees; }
  [[nodiscard]] const Schema& schema() const { return parts().schema; }
  [[nodiscard]] const Link& link() const { return link_; }

  /// What the model was built from, also where `margin()` has set the link aside.
  [[nodiscard]] const EnsembleParts& parts() const { return shared_->parts; }

  /// The same model without its link, so that `predict` and every method work on the margin (the raw score).
  [[nodiscard]] TreeEnsemble margin() const {
    TreeEnsemble raw = *this;
    raw.link_ = Link{};
    return raw;
  }

  /// One row of outputs per row of data. A binary classifier has one output, the probability of the positive class.
  /// @throws InvalidArgument if the data is empty or has the wrong number of columns.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix predict(DataView data, const Execution& execution = {}) const {
    detail::require_columns("TreeEnsemble::predict", "data", data, features());
    Matrix out(data.rows(), outputs());
    predictor().margins(data, out.data(), execution);
    link_.apply_to_rows(out.data(), data.rows(), outputs());
    return out;
  }

  [[nodiscard]] bool has_linear_leaves() const {
    return std::any_of(trees().begin(), trees().end(), [](const Tree& tree) { return !tree.linear_leaves.empty(); });
  }

  /// Per feature, 1 if some split or linear leaf looks at it.
  [[nodiscard]] const List<char>& is_read() const { return shared_->is_read; }

  [[nodiscard]] const detail::trees::Predictor<>& predictor() const { return shared_->predictor; }

 private:
  LIMPID_DEFERRED
  struct Shared {
    explicit Shared(EnsembleParts checked) : parts(std::move(checked)), predictor(parts), is_read(parts.features, 0) {
      for (const Tree& tree : parts.trees) {
        for (const Node& node : tree.nodes) {
          if (!node.is_leaf()) is_read[node.feature] = 1;
        }
        for (const LinearLeaf& leaf : tree.linear_leaves) {
          for (const Index feature : leaf.features) is_read[feature] = 1;
        }
      }
    }

    EnsembleParts parts;
    detail::trees::Predictor<> predictor;
    List<char> is_read;
  };

  std::shared_ptr<const Shared<>> shared_;
  Link link_;
};

/// A tree ensemble tells the methods about itself in the same way as any other type.
template <std::same_as<TreeEnsemble> Trees>
struct ModelTraits<Trees> {
  static ModelDescription describe(const Trees& model) {
    ModelDescription description{.schema = model.schema(),
                                 .trees = model,
                                 .features = model.features(),
                                 .outputs = model.outputs(),
                                 .scale = model.link() == model.parts().link ? Scale::prediction : Scale::margin};
    for (Index feature = 0; feature < model.features(); ++feature) {
      if (model.is_read()[feature] != 0) description.reads.emplace_back(feature);
    }
    const RoundsUsed& rounds = model.parts().rounds;
    if (rounds.last - rounds.first != rounds.saved) {
      description.settings.emplace_back("rounds",
                                        detail::concat(rounds.first, " to ", rounds.last - 1, " of ", rounds.saved));
    }
    return description;
  }

  static Matrix predict(const Trees& model, const Matrix& rows) { return model.predict(rows); }
};

template <>
inline constexpr bool detail::call::is_its_own_trees<TreeEnsemble> = true;

}  // namespace limpid
