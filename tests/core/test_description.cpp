#include <limpid/core/model.hpp>
#include <limpid/version.hpp>

#include "support/numbers.hpp"

namespace {

/// A type from another library: it is not callable, and has no `predict`.
struct ForeignNetwork {
  [[nodiscard]] double forward(double a, double b) const { return weight * a + b; }
  double weight = 2;
};

double first_feature(Row x) { return x[0]; }

}  // namespace

template <>
struct limpid::ModelTraits<ForeignNetwork> {
  static ModelDescription describe(const ForeignNetwork& /*network*/) {
    return {.schema = Schema::named({"a", "b"}), .unit = OutputUnit::score, .settings = {{"version", 3}}};
  }
  static Vector predict(const ForeignNetwork& network, const Matrix& rows) {
    Vector answers(rows.rows());
    for (Index i = 0; i < rows.rows(); ++i) answers[i] = network.forward(rows(i, 0), rows(i, 1));
    return answers;
  }
};

TEST_CASE("The trait makes a model of a type that is not callable", "[core]") {
  const ForeignNetwork network;
  const limpid::ModelRef model(network);
  CHECK(same(model.predict(Matrix{{1, 2}, {3, 4}}), Matrix{{4}, {10}}));
  CHECK(model.description().schema.name(1) == "b");
  CHECK_THROWS_WITH(model.predict(Matrix{{1, 2, 3}}), says("schema"));
}

TEST_CASE("Facts replace what a model says of itself, and the rest stays", "[core]") {
  const auto model = limpid::described(ForeignNetwork{}, {.classes = {"bad", "good"}, .settings = {{"version", 4}}});
  const limpid::ModelDescription& description = model.description();
  CHECK(description.schema.name(0) == "a");
  CHECK(description.meaning() ==
        limpid::OutputMeaning{limpid::Task::binary, {"bad", "good"}, limpid::OutputUnit::score});
  REQUIRE(description.settings.size() == 1);
  CHECK(description.settings[0].number == 4);
}

TEST_CASE("A described model owns its model, unless it is given a reference", "[core]") {
  ForeignNetwork network;
  const auto copied = limpid::described(network);
  const auto referring = limpid::described(std::ref(network));
  const auto moved = limpid::described([weight = std::make_unique<double>(5)](Row x) { return *weight * x[0]; });
  network.weight = 10;
  const Matrix row{{1, 0}};
  CHECK(copied.predict(row)(0, 0) == 2);
  CHECK(referring.predict(row)(0, 0) == 10);
  CHECK(referring.description().schema.name(0) == "a");
  CHECK(moved.predict(row)(0, 0) == 5);
}

TEST_CASE("A single output is about the second of two classes", "[core]") {
  const limpid::OutputMeaning meaning{.classes = {"bad", "good"}};
  CHECK(meaning.class_of(0, 1) == "good");
  CHECK(meaning.class_of(0, 2) == "bad");
  CHECK(limpid::OutputMeaning().class_of(0, 1).empty());
}

TEST_CASE("A description that contradicts itself or the model is an error", "[core]") {
  using limpid::described;
  const Matrix row{{1, 2}};
  CHECK_THROWS_WITH(described(first_feature, {.classes = {"only"}}), says("one class"));
  CHECK_THROWS_WITH(described(first_feature, {.task = limpid::Task::regression, .classes = {"a", "b"}}),
                    says("which its task does not have"));
  CHECK_THROWS_WITH(described(first_feature, {.classes = {"a", "b", "c"}}).predict(row),
                    says("3 classes but has 1 output"));
  CHECK_THROWS_WITH(described(first_feature, {.outputs = 2}).predict(row), says("2 outputs but returned 1"));
  CHECK_THROWS_AS(described(first_feature, {.features = 3}).predict(row), limpid::InvalidArgument);
}

TEST_CASE("The version's text and number agree", "[core]") {
  CHECK(limpid::version ==
        limpid::detail::concat(LIMPID_VERSION / 10000, ".", LIMPID_VERSION / 100 % 100, ".", LIMPID_VERSION % 100));
}
