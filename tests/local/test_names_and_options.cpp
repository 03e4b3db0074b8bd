// What the local methods promise alike: features by name, results that describe themselves, and no ignored option.
#include <limpid/local/agreement.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>

#include "support/numbers.hpp"

namespace {

/// A lender whose risk is (Age + Debt) / 100, and 0.3 more for a tenant. Ratio is twice the debt, and is not read.
struct Lender {
  limpid::Schema schema{
      {{"Age"}, {"Debt"}, {"owns"}, {"rents"}, {"Ratio"}, {"City", limpid::Kind::categorical, {"Oslo", "Lyon"}}},
      {{"Housing", {2, 3}, true}, {"Money", {1, 4}}}};
  limpid::ModelRef model = limpid::described(
      [](Row x) { return (x[0] + x[1]) / 100 + 0.3 * x[3]; },
      {.schema = schema, .classes = {"repaid", "defaulted"}, .unit = limpid::OutputUnit::probability});
  Matrix customers{{10, 0, 1, 0, 0, 0}, {20, 10, 1, 0, 20, 1}, {30, 20, 0, 1, 40, 0}, {40, 30, 0, 1, 60, 1}};
  Vector tenant{{15, 10, 0, 1, 20, 0}};  // The risk is 0.55.

  [[nodiscard]] limpid::Counterfactual counterfactual(const limpid::CounterfactualOptions& options) const {
    return limpid::counterfactual(model, tenant, customers, options);
  }

  template <limpid::Result R>
  void check_about(const R& result, const std::string& method) const {
    CHECK(result.about.method == method);
    CHECK(result.about.outputs == 1);
    CHECK(result.about.model_rows > 0);
    CHECK(result.about.meaning.class_of(0, 1) == "defaulted");
    CHECK(result.about.meaning.unit == limpid::OutputUnit::probability);
    CHECK(result.players.schema() == schema);
  }
};

void double_the_debt(std::span<double> row) { row[4] = 2 * row[1]; }

auto refuses(const std::string& option) { return says("the option `" + option + "` does not apply"); }

}  // namespace

TEST_CASE("LIME's result describes itself, and is looked up by name or column", "[local]") {
  const Lender lender;
  const limpid::LimeResult local = limpid::lime(lender.model, lender.tenant, lender.customers, {.samples = 200});
  lender.check_about(local, "LIME");
  CHECK(local.players.names() == local.names);
  CHECK_THAT(local.slope_per_unit("Debt"), WithinAbs(0.01, 1e-12));
  CHECK_THAT(local.slope(0), WithinAbs(0.01 * std::sqrt(125), 1e-12));
  CHECK_THAT(local.contribution("Age"), WithinAbs(0.01 * (15 - 25), 1e-12));
  CHECK_THAT(local.slope("rents"), WithinAbs(0.3, 1e-12));
  CHECK(local.state("rents") == "Housing is rents");
  CHECK_THROWS_WITH(local.slope("Height"), says("no feature named 'Height'"));
}

TEST_CASE("LIME on a game has the game's players", "[local]") {
  const limpid::Game game(List<std::string>{"not", "bad"}, [](Row in) { return std::array{in[0], 2 * in[1]}; });
  const limpid::LimeResult result = limpid::lime(game, {.samples = 50, .ridge = 0, .output = 1});
  CHECK(result.players == game.players);
  CHECK(result.about.outputs == 2);
  CHECK(result.output == 1);
  CHECK_THAT(result.slope("bad"), WithinAbs(2, 1e-9));
}

TEST_CASE("A counterfactual's options take names, and its changes are looked up by them", "[local]") {
  const Lender lender;
  const auto less_debt = lender.counterfactual({.fixed = {"Age", "Housing"},
                                                .constraints = {{.feature = "Debt", .step = 2}},
                                                .derived = {"Ratio"},
                                                .derive = double_the_debt});
  lender.check_about(less_debt, "Counterfactual");
  CHECK(less_debt.players.names() == List<std::string>{"Age", "Debt", "Ratio", "Housing", "City"});
  CHECK(less_debt.change("Debt").value().to == 4);
  CHECK(less_debt.change(4).value().to == 8);
  CHECK_FALSE(less_debt.change("Age").has_value());
  CHECK_THROWS_WITH(less_debt.change("Height"), says("no feature named 'Height'"));

  const auto owning = lender.counterfactual({.fixed = {0, "Money"}});
  CHECK(owning.change("Housing").value().to_text == "owns");
  CHECK(owning.sparsity == 1);

  const auto walk = lender.counterfactual({.search = limpid::CounterfactualSearch::greedy, .candidates = {"Housing"}});
  CHECK(walk.change("Housing").has_value());

  CHECK_THROWS_WITH(lender.counterfactual({.fixed = {"Height"}}), says("no feature named 'Height'"));
  CHECK_THROWS_WITH(lender.counterfactual({.constraints = {{.feature = "Age"}, {.feature = 0}}}),
                    says("'Age' has two constraints"));
}

TEST_CASE("A list of counterfactuals describes the whole call", "[local]") {
  const Lender lender;
  Index rows = 0;
  const auto counted = [&](const Matrix& batch) {
    rows += batch.rows();
    return lender.model.predict(batch);
  };
  const auto model = limpid::described(counted, lender.model.description());
  const auto answers = limpid::counterfactuals(model, lender.tenant, lender.customers, 9);
  lender.check_about(answers, "Counterfactual");
  REQUIRE(answers.size() > 1);
  CHECK(answers.about.model_rows == rows);
  CHECK(answers.players == answers[0].players);
}

TEST_CASE("An anchor's candidates take names, and its conditions are looked up by them", "[local]") {
  const Lender lender;
  const limpid::Anchor rule =
      limpid::anchor(lender.model, lender.tenant, lender.customers, {.cutoff = 0.35, .candidates = {"Housing", 5}});
  lender.check_about(rule, "Anchor");
  CHECK(rule.rule() == "Housing is rents");
  CHECK(rule.condition("Housing").value().feature == 3);
  CHECK_FALSE(rule.condition("City").has_value());
  CHECK_FALSE(rule.condition(0).has_value());
  CHECK_THROWS_WITH(rule.condition("Height"), says("no feature named 'Height'"));
}

TEST_CASE("Stability and agreement name their features, by a schema that must fit", "[local]") {
  const auto explain = [](std::uint64_t seed) { return List<double>{2, seed == 0 ? 5.0 : 1.0}; };
  const limpid::Stability runs = limpid::stability(explain, 2, 1, limpid::Schema::named({"Age", "Debt"}));
  CHECK(runs.about.method == "Stability");
  CHECK(runs.selected_share_of("Debt") == 0.5);
  CHECK(runs.mean_of("Debt") == 3);
  CHECK(runs.sd_of(1) == 2);
  CHECK(limpid::stability(explain, 2, 1).mean_of("f0") == 2);

  const limpid::Schema grouped({{"owns"}, {"rents"}, {"Age"}}, {{"Housing", {0, 1}, true}});
  CHECK(limpid::stability(explain, 2, 1, grouped).mean_of(2) == 3);
  const limpid::Agreement alike = limpid::agreement({1, 2}, {1, 3}, 1, grouped);
  CHECK(alike.about.method == "Agreement");
  CHECK(alike.players.names() == List<std::string>{"Housing", "Age"});

  const auto three = limpid::Schema::named({"a", "b", "c"});
  CHECK_THROWS_WITH(limpid::stability(explain, 2, 1, three), says("describes 3 features but there are 2"));
  CHECK_THROWS_WITH(limpid::agreement({1, 2}, {1, 3}, 1, three), says("describes 3 features but there are 2"));
}

TEST_CASE("LIME refuses the options that do not apply", "[local]") {
  const Lender lender;
  const limpid::Game game(2, [](Row in) { return in[0]; });
  CHECK_THROWS_WITH(limpid::lime(game, {.sampling = limpid::LimeSampling::quartiles}), refuses("sampling"));
  CHECK_THROWS_WITH(limpid::lime(game, {.schema = limpid::Schema::named({"a", "b"})}), refuses("schema"));
  CHECK_THROWS_WITH(
      limpid::lime(lender.model, lender.tenant, lender.customers, {.selection = limpid::LimeSelection::largest}),
      refuses("selection"));
}

TEST_CASE("A counterfactual search refuses the options of another search or target", "[local]") {
  using Search = limpid::CounterfactualSearch;
  const Lender lender;
  for (const Search search : {Search::wachter, Search::greedy, Search::nearest_unlike}) {
    CHECK_THROWS_WITH(lender.counterfactual({.search = search, .change_cost = 0}), refuses("change_cost"));
    CHECK_THROWS_WITH(lender.counterfactual({.search = search, .near_data = 1}), refuses("near_data"));
  }
  for (const Search search : {Search::automatic, Search::wachter, Search::nearest_unlike}) {
    CHECK_THROWS_WITH(lender.counterfactual({.search = search, .candidates = {"Age"}}), refuses("candidates"));
    CHECK_THROWS_WITH(lender.counterfactual({.search = search, .labels = {0, 0, 1, 1}}), refuses("labels"));
  }
  const limpid::Range low{0, 0.2};
  CHECK_THROWS_WITH(lender.counterfactual({.cutoff = 0.3, .range = low}), refuses("cutoff"));
  CHECK_THROWS_WITH(lender.counterfactual({.range = low, .search = Search::greedy, .labels = {0, 0, 1, 1}}),
                    refuses("labels"));
}

TEST_CASE("A constraint that could not be obeyed is refused", "[local]") {
  const Lender lender;
  const auto with = [&](const limpid::Constraint& constraint) {
    return lender.counterfactual({.constraints = {constraint}, .derived = {"Ratio"}, .derive = double_the_debt});
  };
  CHECK_THROWS_WITH(with({.feature = "Debt", .step = 2, .allowed = {3}}), refuses("step"));
  CHECK_THROWS_WITH(with({.feature = "City", .step = 2}), refuses("step"));
  CHECK_THROWS_WITH(with({.feature = "owns", .step = 1}), refuses("step"));
  CHECK_THROWS_WITH(with({.feature = "owns", .allowed = {0}}), refuses("allowed"));
  CHECK_THROWS_WITH(with({.feature = "owns", .direction = limpid::Direction::falling}), refuses("direction"));
  CHECK_THROWS_WITH(with({.feature = "Ratio", .step = 1}), refuses("step"));
  CHECK_THROWS_WITH(with({.feature = "Ratio", .allowed = {0}}), refuses("allowed"));
  CHECK_THROWS_WITH(with({.feature = "Ratio", .cost = 2}), refuses("cost"));
  CHECK_THROWS_WITH(with({.feature = "Ratio", .may_fill_missing = true}), refuses("may_fill_missing"));
  CHECK(with({.feature = "Ratio", .direction = limpid::Direction::falling}).is_valid);
}

TEST_CASE("A cutoff needs an output where the model has several", "[local]") {
  const auto classes = [](Row x) { return std::array{x[0], 1 - x[0]}; };
  const Matrix background{{0.1}, {0.9}};
  const Vector row{{0.2}};
  CHECK_THROWS_WITH(limpid::anchor(classes, row, background, {.cutoff = 0.3}), refuses("cutoff"));
  CHECK_THROWS_WITH(limpid::counterfactual(classes, row, background, {.cutoff = 0.3}), refuses("cutoff"));
  CHECK(limpid::anchor(classes, row, background, {.cutoff = 0.3, .output = 1}).predicted_class == 1);
  CHECK(limpid::counterfactual(classes, row, background, {.cutoff = 0.3, .output = 1}).point[0] > 0.7);
}
