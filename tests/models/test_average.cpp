#include <limpid/limpid.hpp>

#include "support/random_trees.hpp"

namespace {

limpid::ModelRef column_model(Index column, const limpid::ModelDescription& facts) {
  return limpid::described([column](Row x) { return x[static_cast<std::size_t>(column)]; }, facts);
}

}  // namespace

TEST_CASE("An average predicts the mean, and says what its models say", "[models]") {
  const limpid::Schema names = limpid::Schema::named({"a", "b", "c"});
  const limpid::ModelRef mean =
      limpid::average({column_model(0, {.schema = names, .reads = {"a"}, .rounding = 0.5}),
                       column_model(2, {.classes = {"no", "yes"}, .reads = {2}, .rounding = 0.25})});
  CHECK(mean.predict(Matrix{{1, 5, 2}, {0, 5, -4}}) == Matrix{{1.5}, {-2}});
  const limpid::ModelDescription& facts = mean.description();
  CHECK(facts.schema == names);
  CHECK(facts.task == limpid::Task::binary);
  CHECK(facts.reads.size() == 2);
  CHECK(facts.rounding == 0.375);
  CHECK(limpid::average({mean, column_model(1, {})}).description().reads.empty());
}

TEST_CASE("An average refuses models that differ", "[models]") {
  const auto of = [](const limpid::ModelDescription& first, const limpid::ModelDescription& second) {
    return limpid::average({column_model(0, first), column_model(0, second)});
  };
  const auto labelled = [](const List<std::string>& labels) {
    return limpid::ModelDescription{.schema = limpid::Schema({{"job", limpid::Kind::categorical, labels}})};
  };
  CHECK_THROWS_WITH(limpid::average({}), says("no models"));
  CHECK_THROWS_WITH(of({.features = 2}, {.features = 3}), says("model 1 differs from an earlier one in its number of"));
  CHECK_THROWS_WITH(of({.classes = {"a", "b"}}, {.classes = {"b", "a"}}), says("its classes"));
  CHECK_THROWS_WITH(of({.unit = limpid::OutputUnit::log_odds}, {.unit = limpid::OutputUnit::probability}),
                    says("unit"));
  CHECK_THROWS_WITH(of(labelled({"x", "y"}), labelled({"y"})), says("no answer for the label 'x' of 'job'"));
  CHECK(of(labelled({}), labelled({"y", "x"})).description().schema[0].labels.size() == 2);

  const auto two = limpid::described([](Row x) { return std::array{x[0], x[0]}; });
  CHECK_THROWS_AS(limpid::average({column_model(0, {}), two}).predict(Matrix{{1}}), limpid::ModelError);
}

TEST_CASE("Each model of an average gets its own codes for the labels", "[models]") {
  const auto code_model = [](const List<std::string>& labels, double weight) {
    const limpid::Feature job{
        .kind = limpid::Kind::categorical, .labels = labels, .unseen = limpid::UnseenLabel::as_other};
    return limpid::described([weight](Row x) { return weight * x[0]; }, {.schema = limpid::Schema({job})});
  };
  const limpid::ModelRef mean = limpid::average({code_model({"x", "y"}, 2), code_model({"z", "x"}, 20)});
  CHECK(mean.description().schema[0].labels == List<std::string>{"x", "y", "z"});
  CHECK(mean.predict(Matrix{{0}, {1}, {2}, {3}, {7}}) == Matrix{{10}, {21}, {2}, {22}, {22}});
}

TEST_CASE("Trees without a link are averaged into one ensemble", "[models]") {
  const limpid::TreeEnsemble first = random_ensemble(1).margin();
  limpid::EnsembleParts parts = random_ensemble(2).parts();
  parts.routing = first.parts().routing;
  parts.divisor = 3;
  const limpid::TreeEnsemble second = limpid::TreeEnsemble(parts).margin();
  const Matrix rows = awkward_rows(50, first.features(), 3);

  const limpid::ModelRef mean = limpid::average({limpid::described(first), limpid::described(second)});
  REQUIRE(mean.description().trees.get() != nullptr);
  CHECK(gap(mean.predict(rows), (first.predict(rows) + second.predict(rows)) / 2) < 1e-12);
  const auto values = [&](const auto& model) { return limpid::TreeShap(model).explain(rows).values; };
  CHECK(gap(values(mean), (values(first) + values(second)) / 2) < 1e-12);

  const auto doubled = [first](const Matrix& batch) -> Matrix { return 2 * first.predict(batch); };
  const limpid::ModelRef wrong = limpid::average({limpid::described(doubled, {.trees = first}), mean});
  CHECK_THROWS_WITH(wrong.predict(rows), says("the trees in its description"));

  parts.link.kind = limpid::LinkKind::sigmoid;
  const limpid::TreeEnsemble linked(parts);
  const limpid::ModelRef apart = limpid::average({limpid::described(first), limpid::described(linked)});
  CHECK(apart.description().trees.get() == nullptr);
  CHECK(gap(apart.predict(rows), (first.predict(rows) + linked.predict(rows)) / 2) < 1e-12);
}

TEST_CASE("Averaged trees take an absent value as all their members do, or not at all", "[models]") {
  const auto stump = [](limpid::Absent absent) {
    const limpid::Node split{.feature = 0, .threshold = 0.5, .left = 1, .right = 2, .missing_left = false};
    const limpid::Tree tree{.nodes = {split, {}, {}}, .values = {0, -1, 1}};
    return limpid::described(limpid::TreeEnsemble({.features = 1, .trees = {tree}, .absent = absent}));
  };
  const limpid::SparseRows nothing_stored{.columns = 1, .starts = {0, 0}};
  const auto answer = [&](limpid::Absent first, limpid::Absent second) {
    return limpid::Pipeline(limpid::average({stump(first), stump(second)})).predict(nothing_stored)(0, 0);
  };
  CHECK(answer(limpid::Absent::zero, limpid::Absent::zero) == -1);
  CHECK(answer(limpid::Absent::as_missing, limpid::Absent::as_missing) == 1);
  CHECK_THROWS_WITH(answer(limpid::Absent::zero, limpid::Absent::as_missing), says("could be 0 or missing"));
}
