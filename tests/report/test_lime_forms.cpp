#include <limpid/report.hpp>

#include "support/files.hpp"

TEST_CASE("LIME's table, JSON and plot show jumps, references and the columns of a group", "[report]") {
  Matrix background = normal_rows(300, 3);
  for (Index row = 0; row < 300; ++row) background(row, 0) = row % 5 == 0 ? std::exp(background(row, 0)) : 0;
  const limpid::Schema schema({{"debt"}, {"height"}, {"weight"}}, {{"build", {1, 2}}});
  const auto model = [](Row x) { return (x[0] > 0 ? 10 : 0) + x[1] - 2 * x[2]; };
  const auto result = limpid::lime(model, Vector{{1.5, 1, 1}}, background, {.samples = 200, .schema = schema});

  CHECK_THAT(limpid::to_csv(result), says("or 0 in 80%") && says("build: weight"));
  CHECK_THAT(limpid::plot::lime(result), says("debt (jump)") && says("build"));
  const nlohmann::json saved = nlohmann::json::parse(limpid::to_json(result));
  CHECK_THAT(saved["jumps"][0].get<double>(), WithinAbs(8, 1e-9));
  CHECK(saved["members"][1]["name"] == "weight");
  CHECK_THAT(saved["members"][1]["slope_per_unit"].get<double>(), WithinAbs(-2, 1e-9));
}

TEST_CASE("LIME's summary claims no fit where every sample got the same answer", "[report]") {
  const auto result = limpid::lime([](Row) { return 3.0; }, Vector{{0}}, normal_rows(20, 1), {.samples = 50});
  CHECK_THAT(limpid::plot::lime(result), says("for every sample") && !says("Weighted R"));
}
