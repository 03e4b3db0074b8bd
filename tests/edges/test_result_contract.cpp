// What every result promises, whichever method made it.
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/numbers.hpp"

namespace {

template <limpid::Result R>
void check_prints_and_saves(const R& result) {
  CHECK_FALSE(result.about.method.empty());
  CAPTURE(result.about.method);
  CHECK(result.players.position("debt") == result.players.position(1));
  CHECK(result.players.schema().name(0) == "income");
  std::ostringstream text;
  text << result;
  CHECK_THAT(text.str(), says("debt"));
  CHECK_THAT(limpid::to_csv(result), says("debt"));
  const nlohmann::json json = nlohmann::json::parse(limpid::to_json(result));
  CHECK(json["format"] == "limpid-result");
  CHECK_THAT(json.dump(), says("debt"));
}

template <limpid::Result R>
void check_contract(const R& result) {
  check_prints_and_saves(result);
  CAPTURE(result.about.method);
  CHECK(result.about.meaning.class_of(0, result.about.outputs) == "defaulted");
  CHECK(result.about.meaning.unit == limpid::OutputUnit::probability);
  std::ostringstream text;
  text << result;
  CHECK_THAT(text.str(), says("defaulted"));
  CHECK_THAT(limpid::to_json(result), says("defaulted"));
}

}  // namespace

TEST_CASE("Every result has its account and its players, names its class, and prints and saves", "[edges]") {
  using namespace limpid;
  const auto risk = [](Row x) { return 1 / (1 + std::exp(0.3 * x[0] - 3 * x[1] + 0.2 * x[1] * x[2])); };
  const Schema names = Schema::named({"income", "debt", "age"});
  const auto model =
      described(risk, {.schema = names, .classes = {"repaid", "defaulted"}, .unit = OutputUnit::probability});
  const Matrix data = normal_rows(60, 3);
  const Matrix row{{0, 1, 0}};
  const Vector labels = (data.col(1).array() > 0).cast<double>();

  check_contract(permutation_importance(model, data, labels, metrics::auc));
  check_contract(partial_dependence(model, data, "debt"));
  check_contract(partial_dependence_of_all(model, data));
  check_contract(pair_dependence(model, data, {"income", "debt"}));
  check_contract(ale(model, data, "debt"));
  check_contract(pair_ale(model, data, {"income", "debt"}));
  check_contract(interaction_strength(model, data));
  check_contract(exact_shap(model, row, data));
  check_contract(exact_interactions(model, row, data));
  check_contract(kernel_shap(model, row, data));
  check_contract(permutation_shap(model, row, data));
  check_contract(shap_values(model, row, data));
  check_contract(lime(model, row, data));
  check_contract(anchor(model, row, data));
  check_contract(counterfactual(model, row, data));
  check_contract(counterfactuals(model, row, data, 2));

  const ShapValues shap = shap_values(model, row, data);
  check_contract(reasons(shap, 0, row, {.adverse_class = "defaulted"}));
  check_prints_and_saves(correlations(data, {.schema = names}));
}
