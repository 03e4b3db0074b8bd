#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <sstream>

#include "support/files.hpp"

namespace proof_forms {
namespace {

using limpid::Direction;
using nlohmann::json;

// The model is 0.125, plus 0.25 if the debt is above 1,000,000.25, plus 0.5 if the home is the second of three.
limpid::TreeEnsemble risk(const std::string& debt = "debt", const std::string& home = "rent") {
  const auto stump = [](std::int32_t feature, double threshold, double right) {
    limpid::Tree tree;
    tree.nodes = {{.feature = feature, .threshold = threshold, .left = 1, .right = 2}, {}, {}};
    tree.values = {0, 0, right};
    return tree;
  };
  limpid::EnsembleParts parts;
  parts.trees = {stump(0, 1'000'000.25, 0.25), stump(1, 0.5, 0.5), stump(1, 1.5, -0.5)};
  parts.features = 3;
  parts.base = {0.125};
  parts.schema = limpid::Schema(
      {{debt}, {.name = "home", .kind = limpid::Kind::categorical, .labels = {"own", home, "other"}}, {"age"}});
  return limpid::TreeEnsemble(std::move(parts));
}

limpid::ModelRef classifier(const limpid::TreeEnsemble& trees) {
  return limpid::described(limpid::TreeEnsemble(trees),
                           {.classes = {"good", "bad"}, .unit = limpid::OutputUnit::probability, .cutoff = 0.75});
}

json saved(const auto& result) { return json::parse(limpid::to_json(result)); }

const limpid::Box& narrow_debts() {
  static const limpid::Box box{{.feature = "debt", .values = {1'000'000.125, 1'000'000.375}},
                               {.feature = "home", .labels = {"own"}},
                               {.feature = "age", .values = {limpid::missing}}};
  return box;
}

}  // namespace

TEST_CASE("A failed monotonicity shows its witness in full, with labels, the class and the box", "[report]") {
  const auto proof = limpid::verify_monotone(classifier(risk()), "debt", Direction::falling, {.box = narrow_debts()});
  CHECK(proof.witness_values("debt") == List<double>{1'000'000.125, 1'000'000.375});
  CHECK(proof.witness_values(1) == List<double>{0, 0});
  CHECK_THROWS_WITH(proof.witness_values("height"), says("height"));

  std::ostringstream printed;
  printed << proof;
  CHECK_THAT(printed.str(), says("explains: probability of bad") && says("FAILS") && says("home own, age missing"));
  CHECK_THAT(printed.str(), says("1000000.125  1000000.375\n"));
  CHECK(limpid::to_csv(proof) == "feature,first,second\ndebt,1000000.125,1000000.375\nhome,own,own\nage,,\n");

  const json document = saved(proof);
  CHECK(document["type"] == "monotonicity");
  CHECK(document["status"] == "fails");
  CHECK(document["feature"] == "debt");
  CHECK(document["direction"] == "falling");
  CHECK(document["features"] == json::parse(R"(["debt", "home", "age"])"));
  CHECK(document["witness"] == json::parse("[[1000000.125, 0, null], [1000000.375, 0, null]]"));
  CHECK(document["predictions"] == json::parse("[0.125, 0.375]"));
  CHECK(document["meaning"]["class"] == "bad");
}

TEST_CASE("A proof that holds has no witness, and says which rows it is about", "[report]") {
  const auto proof = limpid::verify_monotone(risk(), "debt", Direction::rising);
  CHECK(saved(proof)["status"] == "holds");
  CHECK(saved(proof)["witness"] == json::array());
  CHECK(limpid::to_csv(proof) == "feature,first,second\n");
  CHECK_THROWS_WITH(proof.witness_values("debt"), says("no witness"));

  const auto words_for = [](const limpid::Box& box, const limpid::Schema& schema = {}) {
    return saved(limpid::output_range(risk(), box, {.schema = schema}))["settings"]["box"];
  };
  CHECK(words_for({}) == "all rows");
  CHECK(words_for({{.feature = "age", .lower = 18, .upper = 65, .may_be_missing = true}, {.feature = 0, .upper = 5}}) ==
        "all rows with debt at most 5, age from 18 to 65 or missing");
  CHECK(words_for(limpid::Box::around(Vector{{5, 1, 30}}, 0.02)) == "within 2% of a row");
  CHECK(words_for(
            limpid::Box::of(Matrix{{5, 1, 30}}).with({.feature = 2, .upper = 9}).with({.feature = 2, .lower = 18})) ==
        "a table's ranges, with age at least 18");
  CHECK(words_for({}, limpid::Schema({{.name = "debt", .lower = 0}, {"home"}, {"age", limpid::Kind::integer}})) ==
        "all rows, within the schema's bounds, on the schema's whole numbers or steps");
}

TEST_CASE("A range, an effect and a sufficient reason save their numbers", "[report]") {
  const limpid::ModelRef model = classifier(risk());
  const json range = saved(limpid::output_range(model));
  CHECK(range["reached"] == json::parse(R"({"lower": 0.125, "upper": 0.875})"));
  CHECK(range["bounds"] == range["reached"]);
  CHECK(range["is_exact"] == true);
  CHECK(range["witness"][1][1] == 1);

  const limpid::LargestEffect effect = limpid::largest_effect(model, {"home"});
  CHECK(saved(effect)["effect"] == 0.5);
  CHECK(saved(effect)["moved"] == json::parse("[1]"));
  CHECK(effect.witness_values("home")[1] == 1);
  CHECK_THAT(limpid::to_csv(effect), says("second\nhome,") && says(",rent\ndebt,"));

  limpid::SufficientReason reason = limpid::sufficient_reason(model, Vector{{2e6, 1, 30}});
  const json document = saved(reason);
  CHECK(document["class_label"] == "bad");
  CHECK(document["is_minimal"] == true);
  REQUIRE(document["premises"].size() == 2);
  CHECK(document["premises"][0]["name"] == "home");
  CHECK(document["premises"][0]["witness"].size() == 3);
  CHECK_THAT(limpid::to_csv(reason), says("premise,needed\nhome is rent,yes\n"));
  reason.premises[0].witness = {};
  reason.is_minimal = false;
  CHECK_THAT(limpid::to_text(reason), says("unknown") && says("More effort"));
}

TEST_CASE("Proofs stream as a list, in which no verdict is lost", "[report]") {
  limpid::ResultList<limpid::Monotonicity> proofs;
  for (const Direction direction : {Direction::rising, Direction::falling}) {
    proofs.push_back(limpid::verify_monotone(risk(), "debt", direction));
  }
  std::ostringstream out;
  limpid::ResultWriter writer(out, {.format = limpid::ResultFormat::csv});
  for (const limpid::Monotonicity& proof : proofs) writer.add(proof);
  writer.finish();
  CHECK(out.str() == limpid::to_csv(proofs));
  CHECK_THAT(out.str(), says("0,,,,\"It holds.") && says("FAILS"));
  CHECK(saved(proofs)["results"][1]["status"] == "fails");
}

TEST_CASE("Names and labels stay text in every form of a proof", "[report]") {
  const std::string name = "=cmd(\"a\",b)\n\x1b[2J";
  const std::string label = "@<b>\\\"\r";
  const limpid::ModelRef model = classifier(risk(name, label));
  const limpid::Box box{{.feature = name, .lower = 0}, {.feature = "home", .labels = {label}}};
  const auto check = [&](const auto& result) {
    CHECK(saved(result)["features"][0] == name);
    CHECK_THAT(saved(result)["settings"]["box"].template get<std::string>(), says(label));
    CHECK(limpid::to_text(result).find_first_of("\x1b\r") == std::string::npos);
    CHECK_THAT(limpid::to_csv(result), says("\"'=cmd(\"\"a\"\",b)") && !says("\n=") && !says(",@") && !says(",\"@"));
  };
  check(limpid::verify_monotone(model, name, Direction::falling, {.box = box}));
  check(limpid::output_range(model, box));
  check(limpid::largest_effect(model, {name}, {.box = box}));
  check(limpid::sufficient_reason(model, Vector{{2e6, 1, 30}}, {.box = box}));
}

TEST_CASE("A counterfactual's forms say what is proved about it", "[report]") {
  const limpid::ModelRef model = classifier(risk());
  const Matrix background{{0, 0, 20}, {2e6, 1, 30}, {3e6, 2, 40}, {5e5, 1, 50}};
  const Vector row{{2e6, 0, 30}};

  // Another category costs 1, and so does the change itself.
  limpid::Counterfactual answer = limpid::counterfactual(model, row, background);
  CHECK(saved(answer)["cost"] == 2);
  CHECK_THAT(saved(answer)["lower_bound"].get<double>(), WithinAbs(2, 1e-9));
  CHECK(saved(answer)["is_optimal"] == true);
  CHECK_THAT(limpid::to_text(answer), says("cost of 2 is proved to be the least"));
  answer.is_optimal = false;
  answer.lower_bound = 1.5;
  CHECK_THAT(limpid::to_text(answer), says("It costs 2, and no answer costs less than 1.5."));
  answer.status = limpid::CounterfactualStatus::not_found;
  CHECK_THAT(limpid::to_text(answer), says("may still exist") && says("at least 1.5"));
  CHECK_THAT(limpid::to_text(limpid::counterfactual(model, row, background, {.effort = 0})),
             says("a cheaper answer may exist"));

  const auto none = limpid::counterfactuals(model, row, background, 1, {.fixed = {"home"}});
  const json document = saved(none[0]);
  CHECK(document["status"] == "impossible");
  CHECK(document["cost"] == "inf");
  CHECK(document["lower_bound"] == "inf");
  CHECK(document["is_valid"] == false);
  CHECK_THAT(limpid::to_csv(none), says("No change within the constraints"));
  const limpid::ValidationReport report{.cases = {{.title = "A case",
                                                   .row = row,
                                                   .shap = limpid::shap_values(model, row, background),
                                                   .counterfactual = none[0]}}};
  CHECK_THAT(report.html(), says("No change within the constraints"));
}

}  // namespace proof_forms
