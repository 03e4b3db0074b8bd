// How curves are printed and drawn for markers, flags, one-hot groups and large categories.
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/numbers.hpp"

namespace plots_of_columns {
namespace {

namespace plot = limpid::plot;

/// The columns are an age that may be -999, the same with the marker declared, a rare flag, and red and blue.
Matrix people() {
  Matrix data(100, 5);
  for (Index row = 0; row < data.rows(); ++row) {
    const double age = row % 10 == 0 ? -999 : 20 + 0.5 * static_cast<double>(row);
    data.row(row) << age, age, (row % 20 == 1 ? 1 : 0), (row % 3 == 0 ? 1 : 0), (row % 3 == 1 ? 1 : 0);
  }
  return data;
}

limpid::ModelRef people_model() {
  const limpid::Schema schema({{.name = "age"}, {.name = "years", .missing_value = -999}, {"flag"}, {"red"}, {"blue"}},
                              {{.name = "colour", .features = {3, 4}, .one_hot = true, .dropped_level = "green"}});
  return limpid::described([](Row x) { return (x[0] > 40 ? 20 : 0) + (x[1] < 0 ? 30 : 0) + x[2] * (10 + 30 * x[3]); },
                           {.schema = schema});
}

bool has_label(const std::string& svg, const std::string& label) {
  return svg.find('>' + label + '<') != std::string::npos;
}

}  // namespace

TEST_CASE("A value that lies apart has a slot, and leaves the axis to the others", "[report][columns]") {
  const Matrix data = people();
  const auto shap = limpid::shap_values(people_model(), data, data.topRows(12));
  for (const char* const name : {"age", "years"}) {
    const auto dependence = limpid::partial_dependence(people_model(), data, name);
    for (const std::string& svg :
         {plot::partial_dependence(dependence), plot::ale(limpid::ale(people_model(), data, name)),
          plot::shap_dependence(shap, data, name)}) {
      CAPTURE(name);
      CHECK(has_label(svg, "-999") == (dependence.feature == 0));
      CHECK(has_label(svg, "missing") == (dependence.feature == 1));
      CHECK(has_label(svg, "50"));
      CHECK(has_label(svg, "60"));
    }
  }
}

TEST_CASE("A one-hot group is drawn and saved by the names of its levels", "[report][columns]") {
  const Matrix data = people();
  const auto dependence = limpid::partial_dependence(people_model(), data, "colour");
  const auto surface = limpid::pair_dependence(people_model(), data, {"colour", "flag"});
  const auto shap = limpid::shap_values(people_model(), data, data.topRows(12));
  const limpid::PlotOptions renamed{.schema = limpid::Schema::named({"a", "b", "c", "rouge", "bleu"})};
  CHECK(has_label(plot::ale(limpid::ale(people_model(), data, "red"), dependence), "green"));
  CHECK(has_label(plot::surface(surface), "green"));
  CHECK(has_label(plot::shap_dependence(shap, data, "colour"), "green"));
  CHECK(has_label(plot::partial_dependence(dependence, renamed), "rouge"));
  CHECK_THAT(limpid::to_json(dependence), says(R"("labels":["red","blue","green"])"));
  CHECK_THAT(limpid::to_json(surface), says(R"("first_labels":["red","blue","green"])"));
  const auto h = limpid::interaction_strength(people_model(), data, {.sample = 30, .pairs = {{"blue", "flag"}}});
  CHECK_THAT(limpid::to_csv(h), says("colour,flag,"));
}

TEST_CASE("The effect of being missing is a line of ALE's table", "[report][columns]") {
  const auto curve = limpid::ale(people_model(), people(), "years");
  CHECK_THAT(limpid::to_json(curve), says(R"("missing":[30])"));
  std::ostringstream printed;
  printed << curve;
  CHECK_THAT(printed.str(), says("missing"));
}

TEST_CASE("Beside a dependence on the most frequent levels, ALE shows only those", "[report][columns]") {
  const limpid::Schema schema({{"city", limpid::Kind::categorical, {"Oslo", "Lyon", "Graz"}}});
  const Matrix data{{0}, {0}, {1}, {2}, {2}};
  const auto model = limpid::described([](Row x) { return x[0]; }, {.schema = schema});
  const std::string svg =
      plot::ale(limpid::ale(model, data, 0), limpid::partial_dependence(model, data, 0, {.grid = {.levels = 2}}));
  CHECK(has_label(svg, "Graz"));
  CHECK_FALSE(has_label(svg, "Lyon"));
  CHECK_THAT(svg, says("rarer levels left out: 1"));
}

}  // namespace plots_of_columns
