// LIME on every kind of column, and on very many of them. The models are additive, so that a feature's true
// contribution is its effect at the case less its mean effect over the background.
#include <limpid/local/agreement.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/summaries.hpp>

#include "support/numbers.hpp"

namespace {

using limpid::LimeSampling;

/// A column of the background, the case's value in it, and what a value adds to the prediction.
struct LimeColumnCase {
  const char* name;
  double (*value)(Index row);
  double own;
  double (*effect)(double x);
  limpid::Feature feature{};
  bool has_spread = false;  // Values between those of its spread are possible too.
};

double lime_amount(Index row) { return 20.5 + std::fmod(0.618034 * static_cast<double>(row), 1.0) * 60; }
double ten_if_positive(double x) { return x > 1e-35 ? 10 : 0; }
double ten_if_two(double x) { return x == 2 ? 10 : 0; }
double ten_if_nan(double x) { return std::isnan(x) ? 10 : 0; }
double ten_if_marked(double x) { return x == -999 ? 10 : 0; }

List<LimeColumnCase> lime_column_cases() {
  const auto flag = [](Index row) { return row % 10 == 0 ? 1.0 : 0.0; };
  const auto five = [](Index row) { return static_cast<double>(row % 5); };
  const auto mostly_zero = [](Index row) { return row % 5 == 0 ? lime_amount(row) : 0; };
  const auto marked = [](Index row) { return row % 5 == 0 ? -999 : lime_amount(row); };
  const auto with_nan = [](Index row) { return row % 5 == 0 ? missing : lime_amount(row); };
  const auto with_all = [](Index row) {
    return row % 10 < 2 ? std::array{missing, -999.0}[row % 10 == 1] : row % 10 < 8 ? 0 : lime_amount(row);
  };
  const auto each_differs = [](double x) { return ten_if_positive(x) + 3 * ten_if_nan(x) - ten_if_marked(x); };
  const limpid::Feature category{.kind = limpid::Kind::categorical};
  return {
      {"a flag that is set", flag, 1, ten_if_positive},
      {"a flag that is not set", flag, 0, ten_if_positive},
      {"a flag in one row", [](Index row) { return row == 7 ? 1.0 : 0.0; }, 1, ten_if_positive},
      {"a flag that only the case has", [](Index) { return 0.0; }, 1, ten_if_positive},
      {"a flag beside NaN", [](Index row) { return row % 3 == 2 ? missing : static_cast<double>(row % 3); }, 1,
       each_differs},
      {"the middle one of few values", five, 2, ten_if_two},
      {"few values that are not whole", [](Index row) { return 0.25 * static_cast<double>(row % 4); }, 0.25,
       ten_if_positive},
      {"a category", five, 2, ten_if_two, category},
      {"an ordered category", five, 2, ten_if_two, {.kind = limpid::Kind::categorical, .ordered = true}},
      {"mostly zero, at the zero", mostly_zero, 0, ten_if_positive, {}, true},
      {"mostly zero, in the spread", mostly_zero, 25.5, ten_if_positive, {}, true},
      {"at a marker", marked, -999, ten_if_marked, {}, true},
      {"beside a marker", marked, 25.5, ten_if_marked, {}, true},
      {"at a declared marker", marked, -999, ten_if_marked, {.missing_value = -999}, true},
      {"at a marker that the background lacks", lime_amount, -999, ten_if_marked, {}, true},
      {"missing", with_nan, missing, ten_if_nan, {}, true},
      {"beside missing values", with_nan, 25.5, ten_if_nan, {}, true},
      {"zeros, a marker and NaN, at the zero", with_all, 0, each_differs, {}, true},
      {"zeros, a marker and NaN, in the spread", with_all, 25.5, each_differs, {}, true},
      {"whole numbers", [](Index row) { return static_cast<double>(row % 25); }, 1, [](double x) { return x; }},
  };
}

}  // namespace

TEST_CASE("LIME credits every kind of column, and keeps to the values that it can hold", "[local]") {
  const LimeColumnCase column = GENERATE(from_range(lime_column_cases()));
  const LimeSampling sampling =
      GENERATE(LimeSampling::low_variance, LimeSampling::around_case, LimeSampling::around_mean,
               LimeSampling::from_columns, LimeSampling::quartiles);
  CAPTURE(column.name, sampling);
  constexpr Index rows = 300;
  Matrix background = normal_rows(rows, 2);
  double truth = column.effect(column.own);
  for (Index row = 0; row < rows; ++row) {
    background(row, 1) = column.value(row);
    truth -= column.effect(background(row, 1)) / rows;
  }
  const List<double> held = limpid::DataView(background).column(1);
  Index impossible = 0;
  const auto model = [&](Row x) {
    const auto is_same = [&](double value) { return limpid::detail::is_same_value(value, x[1]); };
    const bool is_in_spread = column.has_spread && x[1] >= 20.5 && x[1] <= 80.5;
    // A spread beside nothing but NaN is as unbounded as any continuous column.
    const bool is_unbounded = column.effect == ten_if_nan && std::isfinite(x[1]);
    if (!is_in_spread && !is_unbounded && !is_same(column.own) && std::none_of(held.begin(), held.end(), is_same))
      ++impossible;
    return x[0] + column.effect(x[1]);
  };
  const Index samples = sampling == LimeSampling::low_variance ? limpid::LimeOptions().samples : 1000;
  const auto result = limpid::lime(model, Vector{{0.5, column.own}}, background,
                                   {.samples = samples,
                                    .sampling = sampling,
                                    .ridge = 0,
                                    .schema = limpid::Schema({limpid::Feature{}, column.feature})});
  CHECK(impossible == 0);
  if (sampling == LimeSampling::quartiles) {
    CHECK(result.contributions[1] * truth > 0);  // A quartile stands for all of its values, so only the sign is known.
  } else {
    // A state's other values are drawn at random with the textbook's weights, and in their exact shares otherwise.
    CHECK_THAT(result.contributions[1], WithinAbs(truth, sampling == LimeSampling::low_variance ? 0.05 : 0.5));
  }
}

TEST_CASE("A deciding flag gets its contribution under any kernel and selection", "[local]") {
  Matrix background = normal_rows(300, 2);
  for (Index row = 0; row < 300; ++row) background(row, 1) = row % 10 == 0 ? 1 : 0;
  const auto model = [](Row x) { return x[0] + ten_if_positive(x[1]); };
  const Vector row{{0.5, 1}};
  for (const double width : {0.0, 0.05}) {
    const limpid::LimeResult result = limpid::lime(model, row, background, {.samples = 500, .kernel_width = width});
    CHECK_THAT(result.contributions[1], WithinAbs(9, 1e-9));
    CHECK_THAT(result.slopes_per_unit[1], WithinAbs(10, 1e-9));
    CHECK(result.references[1] == "the background");
    CHECK_THAT(result.references[0], says("median"));
  }
  for (const auto selection : {limpid::LimeSelection::forward, limpid::LimeSelection::largest}) {
    CHECK(limpid::lime(model, row, background, {.samples = 500, .top = 1, .selection = selection}).selected ==
          List<Index>{1});
  }
}

TEST_CASE("The slope within a spread and the jump from its zero are told apart", "[local]") {
  Matrix background = normal_rows(300, 2);
  for (Index row = 0; row < 300; ++row) background(row, 1) = row % 5 == 0 ? lime_amount(row) : 0;
  const auto model = [](Row x) { return x[0] + ten_if_positive(x[1]) - 0.01 * x[1]; };
  const limpid::LimeResult result = limpid::lime(model, Vector{{0.5, 30}}, background, {.samples = 500});
  CHECK_THAT(result.slopes_per_unit[1], WithinAbs(-0.01, 1e-9));
  CHECK_THAT(result.jumps[1], WithinAbs(0.8 * (10 - 0.3), 1e-9));
  CHECK_THAT(result.references[1], says("or 0 in 80%"));
  CHECK(result.selected == List<Index>{1, 0});
}

TEST_CASE("Few values keep a linear model's slope, and a narrow kernel still moves a whole number", "[local]") {
  Matrix background(300, 2);
  for (Index row = 0; row < 300; ++row) {
    background.row(row) << (row % 7 == 0 ? missing : static_cast<double>(row % 4)), static_cast<double>(row % 20);
  }
  const auto model = [](Row x) { return (std::isnan(x[0]) ? 50 : 3 * x[0]) - 2 * x[1]; };
  const auto result = limpid::lime(model, Vector{{1, 4}}, background, {.samples = 500, .kernel_width = 0.01});
  CHECK(gap(result.slopes_per_unit, {3, -2}) < 1e-9);
}

TEST_CASE("What takes the place of a missing value does not blur the other slopes", "[local]") {
  Matrix background = normal_rows(300, 2);
  background.col(1) = 1000 + 100 * background.col(1).array();
  const double mean = background.col(1).tail(270).mean();
  background.col(1).head(30).setConstant(missing);
  const auto model = [](Row x) { return x[0] + (std::isnan(x[1]) ? 0 : x[1]); };
  const limpid::LimeResult result = limpid::lime(model, Vector{{0, missing}}, background, {.samples = 200});
  CHECK_THAT(result.slopes_per_unit[0], WithinAbs(1, 1e-9));
  CHECK_THAT(result.slopes[1], WithinAbs(-mean, 1e-8));
}

TEST_CASE("Curvature in whole numbers and beside missing values is no noise in the other slopes", "[local]") {
  Matrix background = normal_rows(300, 30);
  background.col(0) = (10 * background.col(0)).array().round();
  background.col(1).head(30).setConstant(missing);
  const auto model = [](Row x) { return std::abs(x[0] - 2) / 10 + (std::isnan(x[1]) ? 0 : std::abs(x[1] - 0.3)); };
  const limpid::LimeResult result = limpid::lime(model, Vector::Zero(30).eval(), background);
  // Plain regression would leave each a standard error of about 0.8 / sqrt(5000) = 0.011.
  CHECK(as_row(result.slopes).rightCols(28).cwiseAbs().maxCoeff() < 0.005);
}

TEST_CASE("The marker that a model declares is a state of its own, and missing unless it is 0", "[local]") {
  Matrix background = normal_rows(300, 1);
  const double marker = GENERATE(0.25, 0.0);
  background.topRows(30).setConstant(marker);
  const auto model = limpid::described([&](Row x) { return x[0] == marker ? 10 : 0; }, {.missing_value = marker});
  const limpid::LimeResult result = limpid::lime(model, Vector{{marker}}, background, {.samples = 200});
  CHECK((result.states[0] == "f0 is missing") == (marker != 0));
  CHECK_THAT(result.contributions[0], WithinAbs(9, 1e-9));
}

TEST_CASE("LIME has the players of SHAP, and a dropped level is one like the others", "[local]") {
  const bool has_dropped_level = GENERATE(false, true);
  const Index level = GENERATE(0, 2);
  const Index levels = 3;
  const Index indicators = has_dropped_level ? 2 : 3;
  Matrix background = Matrix::Zero(60, 3 + indicators);
  for (Index row = 0; row < 60; ++row) {
    background.row(row).head(3) << static_cast<double>(row % 2), static_cast<double>(row % 5),
        static_cast<double>(row % 4);
    if (row % levels < indicators) background(row, 3 + row % levels) = 1;
  }
  List<Index> colours{3, 4, 5};
  colours.resize(indicators);
  const limpid::Schema schema(
      List<limpid::Feature>(3 + indicators),
      {{.name = "size", .features = {0, 2}},
       {.name = "colour", .features = colours, .one_hot = true, .dropped_level = has_dropped_level ? "blue" : ""}});
  const auto model = limpid::described(
      [&](Row x) {
        const double set = std::accumulate(x.begin() + 3, x.end(), 0.0);
        if (set != 1 && !(has_dropped_level && set == 0)) return missing;
        return 4 * x[0] + 0.5 * x[1] - x[2] + 10 * x[3] + 4 * x[4];
      },
      {.schema = schema});

  const limpid::LimeResult result = limpid::lime(model, background.row(level), background, {.samples = 1000});
  const limpid::ShapValues shap = limpid::exact_shap(model, background.row(level), background);
  CHECK(result.players == shap.players);
  CHECK(gap(result.contributions, limpid::contributions(shap, 0)) < 0.1);
  CHECK(limpid::agreement(limpid::contributions(shap, 0), result.contributions).top == 3);
  CHECK_THAT(result.contribution("size"), WithinAbs(result.contribution(0) + result.contribution("f2"), 1e-12));
  CHECK(result.state("colour") == (level == 0          ? "colour is f3"
                                   : has_dropped_level ? "colour is blue"
                                                       : "colour is f5"));
}

TEST_CASE("Features that the model does not read cost LIME nothing", "[local]") {
  const auto model = limpid::described([](Row x) { return x[7] - 2 * x[4321]; }, {.reads = {7, 4321}});
  const Matrix background = normal_rows(5, 5000);
  const limpid::LimeResult result = limpid::lime(model, background.row(0), background, {.samples = 20});
  CHECK(result.selected.size() == 2);
  CHECK_THAT(result.slope_per_unit(4321), WithinAbs(-2, 1e-9));
}

TEST_CASE("The default samples grow with the features, and thousands of slopes stay right", "[local]") {
  constexpr Index features = 1700;
  Matrix background = normal_rows(12, features);
  for (Index row = 0; row < 12; ++row)
    background.row(row).head(2) << static_cast<double>(row % 2), static_cast<double>(row % 3);
  const List<double> weights = limpid::Values(normal_rows(features, 1, 2));
  const auto model = [&](Row x) { return std::inner_product(x.begin(), x.end(), weights.begin(), 0.0); };
  const limpid::LimeResult result = limpid::lime(model, background.row(0), background);
  CHECK(result.about.model_rows > 3 * features);
  CHECK_FALSE(result.is_collapsed);
  CHECK(gap(result.slopes_per_unit, weights) < 1e-8);
  CHECK_THROWS_WITH(limpid::lime(model, background.row(0), background, {.samples = 3000}), says("samples is 3000"));
}

TEST_CASE("A selection among a thousand features finds the few that count", "[local]") {
  const Matrix background = normal_rows(12, 1030);
  const auto model = [](Row x) { return 3 * std::tanh(x[1000]) - x[5]; };
  const auto selection = GENERATE(limpid::LimeSelection::forward, limpid::LimeSelection::largest);
  const auto result =
      limpid::lime(model, Vector::Zero(1030).eval(), background, {.samples = 2500, .top = 2, .selection = selection});
  CHECK(result.selected == List<Index>{1000, 5});
  CHECK_THAT(result.slopes_per_unit[5], WithinAbs(-1, 0.02));
}
