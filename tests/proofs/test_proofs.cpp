#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>

#include <limpid/models/ensemble.hpp>

#include "support/numbers.hpp"

namespace {

using limpid::Box;
using limpid::Direction;
using limpid::ProofStatus;

/// Returns a tree of one split. A missing value goes left.
limpid::Tree proof_stump(std::int32_t feature, double threshold, double left, double right) {
  return {.nodes = {{.feature = feature, .threshold = threshold, .left = 1, .right = 2, .missing_left = true}, {}, {}},
          .values = {0, left, right}};
}

limpid::TreeEnsemble model_of_stumps(const limpid::Schema& schema, List<limpid::Tree> trees) {
  limpid::EnsembleParts parts;
  parts.features = schema.size();
  parts.schema = schema;
  parts.trees = std::move(trees);
  parts.base = {0};
  parts.meaning = {.task = limpid::Task::regression, .unit = limpid::OutputUnit::target};
  return limpid::TreeEnsemble(parts);
}

/// A low income adds 4 points, renting 2, and an age over 60 adds 1. Height is not read.
limpid::TreeEnsemble risk_points() {
  const limpid::Schema schema({{.name = "income"},
                               {.name = "home", .kind = limpid::Kind::categorical, .labels = {"own", "rent"}},
                               {.name = "age"},
                               {.name = "height"}});
  return model_of_stumps(schema, {proof_stump(0, 30, 4, 0), proof_stump(1, 0.5, 0, 2), proof_stump(2, 60, 0, 1)});
}

const Matrix poor_renter{{20, 1, 40, 170}};

}  // namespace

TEST_CASE("Proofs say their results in words", "[proofs]") {
  const auto model = risk_points();
  CHECK(limpid::verify_monotone(model, "income", Direction::falling).sentence() ==
        "Within the box, the prediction never rises as income rises.");
  CHECK(limpid::verify_monotone(model, "income", Direction::rising, {.box = Box::around(poor_renter, 1)}).sentence() ==
        "There is a case where the prediction falls from 6 to 2 as income rises from 20 to 40.");
  CHECK(limpid::verify_monotone(model, "income", Direction::rising, {.effort = 1}).sentence() ==
        "The effort ran out before it was known whether the prediction ever falls as income rises.");

  CHECK(limpid::output_range(model).sentence() == "Within the box, the prediction goes from 0 to 7.");
  CHECK(limpid::output_range(model, Box::around(poor_renter, 0.1)).sentence() ==
        "Within the box, the prediction is always 6.");
  CHECK_THAT(limpid::output_range(model, {}, {.effort = 1}).sentence(), says("and at most from 0 to 7."));

  const Box old{{.feature = "age", .lower = 70}};
  CHECK(limpid::largest_effect(model, {"home", "income"}, {.box = old}).sentence() ==
        "A change of home and income alone can move the prediction by 6, from 1 to 7, and by no more.");
  CHECK(limpid::largest_effect(model, {"height"}).sentence() == "A change of height alone never moves the prediction.");
  CHECK(limpid::largest_effect(model, {"height"}).upper_bound == 0);
  CHECK_THAT(limpid::largest_effect(model, {"income"}, {.effort = 1}).sentence(), says("and by no more than"));

  CHECK(limpid::sufficient_reason(model, poor_renter, {.cutoff = 5.5}).sentence() ==
        "The decision is the same whenever income is 20 and home is rent.");
  CHECK(limpid::sufficient_reason(model, poor_renter, {.cutoff = 9}).sentence() ==
        "The decision is the same for every row of the box.");
}

TEST_CASE("A sufficient reason's premises are looked up by name or column", "[proofs]") {
  const auto reason = limpid::sufficient_reason(risk_points(), poor_renter, {.cutoff = 5.5});
  CHECK(reason.premise("home").value().text == "home is rent");
  CHECK(reason.premise(0).value().witness[0] > 30);
  CHECK_FALSE(reason.premise("age").has_value());
  CHECK_THROWS_WITH(reason.premise("wage"), says("wage"));
}

TEST_CASE("Of two limits for a feature the later holds", "[proofs]") {
  const Box box = Box{{.feature = "home", .labels = {"own"}}, {.feature = 0, .upper = 10}};
  const auto range = limpid::output_range(risk_points(), box.with({.feature = "income", .lower = 50}));
  CHECK(range.bounds.lower == 0);
  CHECK(range.bounds.upper == 1);
}

TEST_CASE("The box of a table holds its rows", "[proofs]") {
  SECTION("with a missing value only where it has one") {
    CHECK(limpid::output_range(risk_points(), Box::of(Matrix{{40, 0, 30, 1}, {50, 0, 70, 1}})).bounds.upper == 1);
    CHECK(limpid::output_range(risk_points(), Box::of(Matrix{{40, 0, 30, 1}, {missing, 0, 70, 1}})).bounds.upper == 5);
    CHECK(limpid::output_range(risk_points(), Box::of(Matrix{{missing, 0, 30, 1}})).bounds.lower == 4);
  }
  SECTION("with a marker that lies outside the schema's bounds") {
    const limpid::Schema schema({{.name = "debt", .lower = 0, .missing_value = -999}});
    const auto model = model_of_stumps(schema, {proof_stump(0, -500, 1, 0)});
    CHECK(limpid::output_range(model, Box::of(Matrix{{-999}, {5}})).bounds.upper == 1);
    CHECK(limpid::output_range(model, Box::of(Matrix{{1}, {5}})).bounds.upper == 0);
  }
  SECTION("with a dropped level that the schema does not name") {
    const limpid::Schema schema({{.name = "a"}, {.name = "b"}},
                                {{.name = "city", .features = {0, 1}, .one_hot = true}});
    const auto model = model_of_stumps(schema, {proof_stump(0, 0.5, 0, 1), proof_stump(1, 0.5, 0, 2)});
    CHECK(limpid::output_range(model, Box::of(Matrix{{1, 0}, {0, 1}})).bounds.lower == 1);
    CHECK(limpid::output_range(model, Box::of(Matrix{{1, 0}, {0, 1}, {0, 0}})).bounds.lower == 0);
    CHECK(limpid::largest_effect(model, {"city"}).effect == 1);
  }
}

TEST_CASE("The box around a row holds that row, whatever the schema allows", "[proofs]") {
  const auto model = model_of_stumps(limpid::Schema({{.name = "age", .upper = 99}}), {proof_stump(0, 100, 0, 1)});
  const auto range = limpid::output_range(model, Box::around(Matrix{{101}}, 0.1));
  CHECK(range.bounds.lower == 0);
  CHECK(range.bounds.upper == 1);
}

TEST_CASE("A proof takes thresholds at the ends of the doubles", "[proofs]") {
  const double huge = std::nextafter(std::numeric_limits<double>::max(), 0.0);
  const auto model =
      model_of_stumps(limpid::Schema::named({"x"}), {proof_stump(0, huge, 0, 1), proof_stump(0, -huge, 0, 1)});
  const auto range = limpid::output_range(model);
  CHECK(range.reached.lower == 0);
  CHECK(range.reached.upper == 2);
}

TEST_CASE("Proofs refuse a box that is invalid or does not fit", "[proofs]") {
  const auto in = [](const Box& box) { return limpid::output_range(risk_points(), box); };
  CHECK_THROWS_WITH(in({{.lower = 1}}), says("does not say which `feature`"));
  CHECK_THROWS_WITH(in({{.feature = "wage", .lower = 1}}), says("wage"));
  CHECK_THROWS_WITH(in({{.feature = "age", .lower = 2, .upper = 1}}), says("limits 'age' to [2, 1]"));
  CHECK_THROWS_WITH(in({{.feature = "age", .lower = missing}}), says("a limit needs lower <= upper"));
  CHECK_THROWS_WITH(in({{.feature = "age", .labels = {"old"}}}), says("'age', which is not a category"));
  CHECK_THROWS_WITH(in({{.feature = "home", .labels = {"boat"}}}), says("boat"));
  CHECK_THROWS_WITH(in({{.feature = "home", .lower = 2}}), says("leave 'home' no value"));
  CHECK_THROWS_WITH(in(Box::of(Matrix{{1, 2}})), says("made from 2 columns, but the model takes 4"));
  CHECK_THROWS_WITH(Box::around(poor_renter, -1), says("the share is -1"));
  CHECK_THROWS_WITH(Box::around(Matrix{{1, 2}, {3, 4}}), says("Box::around"));
  CHECK_THROWS_WITH(Box::of(Matrix()), says("empty"));
}

TEST_CASE("Proofs refuse a question that has no answer", "[proofs]") {
  const auto model = risk_points();
  CHECK_THROWS_WITH(limpid::verify_monotone(model, "age", Direction::any), says("the direction is `any`"));
  CHECK_THROWS_WITH(limpid::verify_monotone(model, "home", Direction::rising), says("'home' holds categories"));
  CHECK_THROWS_WITH(limpid::verify_monotone(model, "wage", Direction::rising), says("wage"));
  CHECK_THROWS_WITH(limpid::largest_effect(model, {}), says("no feature is given"));
  CHECK_THROWS_WITH(limpid::output_range(model, {}, {.effort = 0}), says("effort"));
  CHECK_THROWS_WITH(limpid::output_range(model, {}, {.output = 1}), says("output"));
  CHECK_THROWS_WITH(limpid::output_range(model, {}, {.schema = limpid::Schema::named({"a"})}), says("schema"));
  CHECK_THROWS_WITH(limpid::sufficient_reason(model, poor_renter), says("cutoff"));
  CHECK_THROWS_WITH(limpid::sufficient_reason(model, Matrix{{1, 2}}, {.cutoff = 1}), says("sufficient_reason"));
}

TEST_CASE("Proofs refuse a model that they cannot see through", "[proofs]") {
  const auto function = [](Row x) { return x[0]; };
  CHECK_THROWS_WITH(limpid::output_range(function), says("does not describe any trees"));
  CHECK_THROWS_WITH(limpid::output_range(limpid::described(function, {.trees = risk_points()})), says("trees"));

  limpid::EnsembleParts parts = risk_points().parts();
  parts.base = {0, 0};
  parts.link.kind = limpid::LinkKind::sorted;
  const limpid::TreeEnsemble quantiles(parts);
  CHECK_THROWS_WITH(limpid::output_range(quantiles, {}, {.output = 0}), says("ask about margin()"));
  CHECK_THROWS_WITH(limpid::largest_effect(quantiles, {0}, {.output = 0}), says("ask about margin()"));
  CHECK_THROWS_WITH(limpid::verify_monotone(quantiles, 0, Direction::rising, {.output = 0}), says("margin()"));
  CHECK_THROWS_WITH(limpid::sufficient_reason(quantiles, poor_renter, {.cutoff = 1, .output = 0}), says("margin()"));
  CHECK(limpid::output_range(quantiles.margin(), {}, {.output = 0}).bounds.upper == 7);
}

TEST_CASE("A proof can be cancelled, and reports its end", "[proofs]") {
  const auto model = risk_points();
  const std::atomic<bool> stop = true;
  const limpid::Execution execution{.cancel = &stop};
  CHECK_THROWS_AS(limpid::verify_monotone(model, 0, Direction::rising, {.execution = execution}), limpid::Cancelled);
  CHECK_THROWS_AS(limpid::output_range(model, {}, {.execution = execution}), limpid::Cancelled);
  CHECK_THROWS_AS(limpid::largest_effect(model, {0}, {.execution = execution}), limpid::Cancelled);
  CHECK_THROWS_AS(limpid::sufficient_reason(model, poor_renter, {.cutoff = 1, .execution = execution}),
                  limpid::Cancelled);

  double done = 0;
  CHECK(limpid::output_range(model, {}, {.execution = {.progress = [&](double share) { done = share; }}}).is_exact);
  CHECK(done == 1);
}
