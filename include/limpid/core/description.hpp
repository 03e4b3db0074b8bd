#pragma once
#include <functional>
#include <limpid/core/about.hpp>
#include <limpid/core/feature_key.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/detail/config.hpp>
#include <memory>

namespace limpid {

class ModelRef;
class TreeEnsemble;
struct Link;
struct ModelDescription;

/// The one way in which a type tells the methods about itself. Specialise it for your type, with either or both of:
///
/// | Member | Gives |
/// | --- | --- |
/// | `static ModelDescription describe(const M& model)` | Its schema, the meaning of its outputs, its trees, ... |
/// | `static Matrix predict(const M& model, const Matrix& rows)` | Its answers, for a type that is not callable |
///
///     template <>
///     struct limpid::ModelTraits<Scorecard> {
///       static limpid::ModelDescription describe(const Scorecard& model) {
///         return {.classes = {"repaid", "defaulted"}, .trees = model.forest};
///       }
///     };
///
/// `predict` may return whatever a batch function may. For a lambda or a function, call `described` instead.
template <class M>
struct ModelTraits {
  using Unspecialised = void;  ///< This marks a type without traits. A specialisation leaves it out.
};

/// A `TreeEnsemble` inside a description, or none. It shares ownership of the trees.
class SharedTrees {
 public:
  SharedTrees() = default;

  /// Takes a `TreeEnsemble`, which need not outlive it.
  template <std::same_as<TreeEnsemble> Trees>
  SharedTrees(const Trees& trees)
      : inside_(std::make_shared<const Held>(
            Held{std::make_shared<const Trees>(trees), &ModelTraits<Trees>::describe, &ModelTraits<Trees>::predict})) {}

  /// Returns the trees, or null.
  [[nodiscard]] const TreeEnsemble* get() const { return inside_ ? inside_->trees.get() : nullptr; }

 private:
  friend struct detail::Access;

  // The functions let the core use trees without including their definition.
  struct Held {
    std::shared_ptr<const TreeEnsemble> trees;
    ModelDescription (*describe)(const TreeEnsemble&);
    Matrix (*predict)(const TreeEnsemble&, const Matrix&);
  };

  std::shared_ptr<const Held> inside_;
};

/// Trees that read other columns than their model takes, because no split of the model's own columns could do the same.
struct EncodedTrees {
  SharedTrees trees{};  ///< On the encoded columns they give the model's answers, link included.
  /// Resizes `encoded`, and fills it with the trees' columns for each of the model's rows. It must own what it
  /// uses, since an explainer keeps it.
  std::function<void(const Matrix& rows, Matrix& encoded)> encode{};
  /// For each of the trees' columns, the model's columns that get its credit, in rising order. To TreeSHAP, columns
  /// with equal lists are one player, whose value is divided equally among the list.
  List<List<Index>> credited{};
  /// Whether each of the trees' columns depends on nothing but the one column that it credits. TreeSHAP then gives the
  /// Shapley values of the model's own columns.
  bool is_columnwise = false;
};

/// Answers that are a sum: an intercept, plus one term for each column that depends on that column alone. A linear
/// regression, a scorecard and a generalised additive model have this form, and their SHAP values a closed one.
struct AdditiveTerms {
  List<double> intercepts{};  ///< One for each output.
  /// Resizes `terms`, and fills it with a row for each of the model's rows. The term of a column stands at
  /// `output * rows.cols() + column`. It must own what it uses, since an explainer keeps it.
  std::function<void(const Matrix& rows, Matrix& terms)> fill{};
  /// If every term is its column's value times a constant, those constants, with a row for each output. A `Pipeline`
  /// then stays additive behind weighted sums of columns, such as principal components.
  Matrix slopes{};
};

/// Values of one feature that a model has no answer for, such as the negative ones if it takes the logarithm.
struct ExcludedValues {
  Index feature = 0;  ///< Its column number.
  Range values{};     ///< In the feature's own units.
  /// It ends the error "'income' is -5 in a row, and ...".
  std::string reason = "the model has no answer for that";

  /// Returns whether `value` is among them. NaN never is.
  [[nodiscard]] bool holds(double value) const { return value >= values.lower && value <= values.upper; }
};

/// What a model says about itself. Every member may be left out, and a model that says nothing still works.
struct ModelDescription {
  /// The names, kinds and groups of its features. A method's own `schema` option replaces it.
  Schema schema{};

  /// What it was trained to do. With `classes` and no task, it is binary or multiclass.
  Task task = Task::unknown;
  /// The labels of its classes, one for each output. Of two classes, a single output is about the second.
  List<std::string> classes{};
  OutputUnit unit = OutputUnit::unknown;  ///< What its outputs measure.
  /// The output above which a case gets its class. A classifier's is by default 0.5 in probability, and 0 in log-odds.
  std::optional<double> cutoff{};

  /// The only features that can change its answer; all of them by default. SHAP gives the others 0 at no cost.
  FeatureList reads{};

  /// Trees that give the same answers as the model itself, link included. The methods then work on the trees, with all
  /// their fast paths, after checking on a few rows of the data that the two agree. What the rest of the description
  /// leaves out is taken from the trees.
  SharedTrees trees{};

  Index features = 0;  ///< How many columns it takes, which the data is checked against; 0 if not known.
  Index outputs = 0;  ///< How many numbers it returns for a row, which its answers are checked against; 0 if not known.
  Scale scale = Scale::prediction;  ///< This is `Scale::margin` for a model whose link has been set aside.
  List<Setting> settings{};         ///< Facts that every result should record, such as the model's version.

  /// A value such as -999 that the model takes as missing in every column. A 0 remains an amount in explanations.
  std::optional<double> missing_value{};
  /// How far the deployed model's own arithmetic, such as float32 sums, may take its answers from those that limpid
  /// sees, in their unit. A counterfactual clears its cutoff by this much.
  double rounding = 0;
  /// A further such distance, as a share of the answer's own size. A link such as exp turns the first kind into this.
  double relative_rounding = 0;

  /// Trees behind an encoding, for a model that has no `trees`. TreeSHAP can then explain it, after checking on a
  /// few rows that the two agree. What the description leaves out about the outputs is taken from the trees.
  std::shared_ptr<const EncodedTrees> encoded{};
  /// The same model without its link, for one that has no `trees`. `Scale::margin` explains this.
  std::shared_ptr<const ModelRef> margin{};
  /// For a model without trees, the link between its margin and its predictions, if a `Link` can say it. A model on
  /// `Scale::margin` states the one that it has set aside. It carries a cutoff from the one scale to the other.
  std::shared_ptr<const Link> link{};
  /// Terms that add up to the model's own answers. For a model with a link they belong in the description of `margin`.
  /// `shap_values` and `LinearShap` use them, after checking on a few rows that they do add up.
  std::shared_ptr<const AdditiveTerms> additive{};
  /// The methods refuse to explain rows with these values, and LIME and counterfactuals invent none of them.
  List<ExcludedValues> excluded{};
  /// Makes the models, of the same columns, whose mean is this one's prediction. `Explainer` explains those that are
  /// trees one by one, and effects and importance reuse their trees' values, after checking on a few rows that their
  /// mean is the model's answer.
  std::function<List<ModelRef>()> members{};

  /// The most rows that it gets in one call, from any method and inside any game or pipeline; 0 leaves that to limpid.
  /// It changes no result. A later description can lower it, but not raise it.
  Index batch_rows = 0;

  /// Returns the task, the classes and the unit, as a result's `about` holds them.
  [[nodiscard]] OutputMeaning meaning() const { return {task, classes, unit, cutoff}; }
};

}  // namespace limpid
