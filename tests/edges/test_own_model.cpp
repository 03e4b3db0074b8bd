// A user's own model type gets all that a TreeEnsemble does, through the trait alone.
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/random_trees.hpp"

namespace {

class Scorecard {
 public:
  explicit Scorecard(double factor = 1)
      : forest_(random_ensemble(2, {.features = 4, .trees = 8, .is_plain = true})), factor_(factor) {}

  [[nodiscard]] Matrix predict(const Matrix& rows) const {
    rows_asked_ += rows.rows();
    return factor_ * forest_.predict(rows);
  }

  [[nodiscard]] const limpid::TreeEnsemble& forest() const { return forest_; }
  [[nodiscard]] Index rows_asked() const { return rows_asked_; }

 private:
  limpid::TreeEnsemble forest_;
  double factor_;
  mutable Index rows_asked_ = 0;
};

/// A method compares a model with its trees on this many rows, and asks it nothing else.
constexpr Index compared_rows = 16;

}  // namespace

template <>
struct limpid::ModelTraits<Scorecard> {
  static ModelDescription describe(const Scorecard& model) {
    return {.schema = Schema::named({"income", "debt", "tenure", "arrears"}),
            .classes = {"repaid", "defaulted"},
            .trees = model.forest()};
  }
};

TEST_CASE("A type that describes its trees gets their fast paths", "[edges]") {
  const Matrix rows = normal_rows(200, 4);
  const Matrix background = rows.topRows(20);
  limpid::EnsembleParts parts = Scorecard().forest().parts();
  parts.schema = limpid::Schema::named({"income", "debt", "tenure", "arrears"});
  const limpid::TreeEnsemble forest(parts);
  const limpid::Values labels(forest.predict(rows));
  const auto check_same_as_trees = [&](const char* name, const auto& method) {
    CAPTURE(name);
    const Scorecard own;
    CHECK(limpid::to_csv(method(own)) == limpid::to_csv(method(forest)));
    CHECK(own.rows_asked() <= compared_rows);
  };
  check_same_as_trees("TreeShap", [&](const auto& model) { return limpid::TreeShap(model).explain(rows); });
  check_same_as_trees("shap_values", [&](const auto& model) {
    limpid::ShapValues shap = limpid::shap_values(model, rows, background);
    CHECK_THAT(shap.about.method, says("TreeSHAP"));
    return shap;
  });
  check_same_as_trees("partial_dependence",
                      [&](const auto& model) { return limpid::partial_dependence(model, rows, 1); });
  check_same_as_trees("permutation_importance", [&](const auto& model) {
    return limpid::permutation_importance(model, rows, labels, limpid::metrics::mse);
  });
  // Only the search over trees proposes values just past their thresholds.
  check_same_as_trees("counterfactual", [&](const auto& model) {
    auto answer = limpid::counterfactual(model, rows.row(0), rows, {.cutoff = forest.predict(rows).mean()});
    CHECK(answer.status == limpid::CounterfactualStatus::found);
    return answer;
  });
}

TEST_CASE("A type that describes its schema gets names in its results and plots", "[edges]") {
  const Scorecard own;
  const Matrix rows = normal_rows(60, 4);
  const limpid::ShapValues shap = limpid::shap_values(own, rows, rows.topRows(20));
  CHECK(shap(3, "debt") == shap(3, 1));
  const limpid::Values labels(own.forest().predict(rows));
  for (const std::string& svg :
       {limpid::plot::waterfall(shap, 0, rows), limpid::plot::beeswarm(shap, rows),
        limpid::plot::importance(limpid::permutation_importance(own, rows, labels, limpid::metrics::mse)),
        limpid::plot::partial_dependence(limpid::partial_dependence(own, rows, "debt")),
        limpid::plot::lime(limpid::lime(own, rows.row(0), rows, {.samples = 200}))}) {
    CHECK_THAT(svg, says("debt"));
    CHECK_THAT(svg, !says(">f1"));
  }
  CHECK_THAT(limpid::plot::waterfall(shap, 0, rows), says("defaulted"));
}

TEST_CASE("A type that claims trees whose answers it changes is refused", "[edges]") {
  const Scorecard doubled(2);
  const Matrix rows = normal_rows(30, 4);
  const auto disagrees = says("but the trees in its description give");
  CHECK_THROWS_WITH(limpid::partial_dependence(doubled, rows, 0), disagrees);
  CHECK_THROWS_WITH(limpid::shap_values(doubled, rows, rows), disagrees);
  CHECK_THROWS_WITH(limpid::TreeShap(doubled).explain(rows), disagrees);
}
