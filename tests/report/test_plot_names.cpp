// What plots and the report call features, categories and outputs, and which options they take.
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/numbers.hpp"

namespace plot_names {
namespace {

namespace plot = limpid::plot;
using limpid::Kind;
using limpid::OutputUnit;
using limpid::Schema;

const Schema& loan_schema() {
  static const Schema schema{{{"age"}, {"debt"}, {"city", Kind::categorical, {"Oslo", "Lyon", "Graz"}}}};
  return schema;
}

const Matrix& loan_rows() {
  static const Matrix rows = [] {
    Matrix made = normal_rows(90, 3);
    for (Index row = 0; row < made.rows(); ++row) made(row, 2) = static_cast<double>(row % 3);
    return made;
  }();
  return rows;
}

/// The chance of a default. Living in Graz all but decides it.
double loan_risk(Row x) { return 1 / (1 + std::exp(3 - 0.3 * x[0] - 0.4 * x[1] - (x[2] > 1.5 ? 6 : 0))); }

/// Returns whether the picture calls any feature "f0", "f1" and so on.
bool has_default_name(const std::string& markup) {
  for (std::size_t at = 1; at + 1 < markup.size(); ++at) {
    const bool starts_word = markup[at - 1] == '>' || markup[at - 1] == ' ';
    if (starts_word && markup[at] == 'f' && markup[at + 1] >= '0' && markup[at + 1] <= '9') return true;
  }
  return false;
}

bool has_line(const std::string& svg) { return svg.find("stroke-linejoin") != std::string::npos; }

/// Returns a plot of each kind that shows columns. `given` is the schema in their options.
List<std::string> every_plot(const limpid::ModelRef& model, const Schema& given) {
  const Matrix& rows = loan_rows();
  const limpid::PlotOptions options{.schema = given};
  const limpid::ShapValues shap = limpid::exact_shap(model, rows, rows.topRows(6));
  const auto dependence = limpid::partial_dependence(model, rows, 0);
  const auto lime = limpid::lime(model, rows.row(2), rows, {.samples = 200});
  const auto binned =
      limpid::lime(model, rows.row(2), rows, {.samples = 200, .sampling = limpid::LimeSampling::quartiles});
  const auto slopes = [&](std::uint64_t /*seed*/) { return lime.slopes; };
  return {
      plot::importance(limpid::permutation_importance(model, rows, model.predict(rows), limpid::metrics::r2), options),
      plot::shap_bars(shap, options),
      plot::waterfall(shap, 2, rows, options),
      plot::beeswarm(shap, rows, options),
      plot::shap_dependence(shap, rows, 1, options),
      plot::partial_dependence(dependence, options),
      plot::ale(limpid::ale(model, rows, 0), dependence, options),
      plot::surface(limpid::pair_ale(model, rows, {0, 1}), options),
      plot::lime(lime, options),
      plot::lime(binned, options),
      plot::stability(limpid::stability(slopes, 2, 2, model.description().schema), options),
      plot::counterfactual(limpid::counterfactual(model, rows.row(2), rows, {.cutoff = 0.5}), options)};
}

/// A user's own type, which tells the library about itself through the trait alone.
struct Scorecard {
  limpid::TreeEnsemble forest;

  [[nodiscard]] Matrix predict(const Matrix& rows) const { return forest.predict(rows); }
};

}  // namespace
}  // namespace plot_names

template <>
struct limpid::ModelTraits<plot_names::Scorecard> {
  static limpid::ModelDescription describe(const plot_names::Scorecard& model) {
    return {.schema = plot_names::loan_schema(), .trees = model.forest};
  }
};

namespace plot_names {

TEST_CASE("A model that describes itself has its names and labels in every plot", "[report]") {
  const Matrix& rows = loan_rows();
  const limpid::Values risks = limpid::described(loan_risk).predict(rows);
  const Scorecard model{limpid::fit_random_forest(rows, risks, {.trees = 10})};
  for (const std::string& svg : every_plot(limpid::ModelRef(model), {})) {
    CAPTURE(svg.substr(0, 400));
    CHECK_FALSE(has_default_name(svg));
  }
  const limpid::ShapInteractions pairs = limpid::TreeShap(model).interactions(rows);
  CHECK_THAT(plot::interactions(pairs), says(">age<"));
  CHECK_THAT(plot::waterfall(pairs.shap, 1, rows), says("city = Lyon"));
  CHECK_THAT(plot::shap_dependence(pairs.shap, rows, "city"), says(">Oslo<") && says(">Graz<"));
  CHECK_THAT(plot::beeswarm(pairs.shap, rows), says(">Oslo<") && says(">Graz<"));
}

TEST_CASE("Names given to a plot draw the same picture as names given to the model", "[report]") {
  const Schema names = Schema::named({"age", "debt", "city"});
  const List<std::string> expected = every_plot(limpid::described(loan_risk, {.schema = names}), {});
  const Schema own = GENERATE(Schema(), Schema::named({"a", "b", "c"}));
  const List<std::string> renamed = every_plot(limpid::described(loan_risk, {.schema = own}), names);
  for (Index i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    CHECK(renamed[i] == expected[i]);
  }
}

TEST_CASE("A plot's schema replaces labels, and leaves the names that it does not give", "[report]") {
  const Matrix& rows = loan_rows();
  const auto model = limpid::described(loan_risk, {.schema = loan_schema()});
  const limpid::PlotOptions options{.schema = Schema({{"Alter"}, {}, {"", Kind::categorical, {"NO", "FR", "AT"}}})};
  CHECK_THAT(plot::waterfall(limpid::exact_shap(model, rows.row(2), rows), 0, rows.row(2), options),
             says("Alter = ") && says("debt = ") && says("city = AT"));
  CHECK_THAT(plot::partial_dependence(limpid::partial_dependence(model, rows, "city"), options),
             says("The effect of city") && says(">FR<"));
  CHECK_THAT(plot::lime(limpid::lime(model, rows.row(2), rows, {.samples = 200}), options), says("city is AT"));
  CHECK_THAT(plot::counterfactual(limpid::counterfactual(model, rows.row(2), rows), options), says("AT → "));
}

TEST_CASE("The report's schema names and labels results that were computed without one", "[report]") {
  const Matrix& rows = loan_rows();
  const limpid::Values risks = limpid::described(loan_risk).predict(rows);
  limpid::ValidationReport report{
      .importance = limpid::permutation_importance(loan_risk, rows, risks, limpid::metrics::r2),
      .correlations = limpid::correlations(rows),
      .correlation_threshold = 0,
      .effects = {{limpid::partial_dependence(loan_risk, rows, 2), limpid::ale(loan_risk, rows, 2)}},
      .shap = limpid::exact_shap(loan_risk, rows, rows.topRows(6)),
      .explained_rows = rows,
      .cases = {{.title = "In Graz",
                 .row = rows.row(2),
                 .shap = limpid::exact_shap(loan_risk, rows.row(2), rows),
                 .counterfactual = limpid::counterfactual(loan_risk, rows.row(2), rows),
                 .anchor = limpid::anchor(loan_risk, rows.row(2), rows)}}};
  CHECK(has_default_name(report.html()));
  CHECK(has_line(report.html()));

  report.schema = loan_schema();
  const std::string html = report.html();
  CHECK_FALSE(has_default_name(html));
  CHECK_FALSE(has_line(html));
  CHECK_THAT(html, says("<td>age</td><td>debt</td>"));
  CHECK_THAT(html, says(">Lyon<"));
  CHECK_THAT(html, says("city = Graz"));
  CHECK_THAT(html, says("city changes from Graz to"));
  CHECK_THAT(html, says("<li>city is Graz</li>"));

  report.schema = Schema::named({"age", "debt"});
  CHECK_THROWS_WITH(report.html(), says("the schema describes 2 features"));
}

TEST_CASE("Grid points between the codes of a category are not drawn", "[report]") {
  const auto fine = limpid::partial_dependence(loan_risk, loan_rows(), 2, {.grid = {.values = {0, 0.5, 1, 1.25, 2}}});
  const std::string svg = plot::partial_dependence(fine, {.schema = loan_schema()});
  CHECK_THAT(svg, says(">Oslo<") && says(">Lyon<") && says(">Graz<"));
  CHECK_THAT(svg, !says(">1.25<"));
}

TEST_CASE("A plot takes a feature by its name or its column, never by its position", "[report]") {
  const Matrix& rows = loan_rows();
  const auto model = limpid::described(loan_risk, {.schema = loan_schema()});
  const auto two = limpid::exact_shap(model, rows, rows.topRows(6), {.masking = {.features = {0, 2}}});
  CHECK_THAT(plot::shap_dependence(two, rows, 2), says("What city contributes"));
  CHECK(plot::shap_dependence(two, rows, "city") == plot::shap_dependence(two, rows, 2));
  CHECK_THROWS_WITH(plot::shap_dependence(two, rows, 1), says("took no part"));
  CHECK_THROWS_WITH(plot::shap_dependence(two, rows, "town"), says("no feature named 'town'"));

  const auto nameless = limpid::exact_shap(loan_risk, rows, rows.topRows(6));
  CHECK_THAT(plot::shap_dependence(nameless, rows, "city", {.schema = loan_schema()}), says(">Graz<"));

  const Schema with_group(loan_schema().features(), {{"person", {0, 1}}});
  const auto grouped = limpid::exact_shap(model, rows, rows.topRows(6), {.schema = with_group});
  CHECK_THAT(plot::shap_dependence(grouped, rows, 2), says("What city contributes"));
  CHECK_THROWS_WITH(plot::shap_dependence(grouped, rows, "person"), says("is a group"));
  CHECK_THAT(plot::shap_bars(grouped, {.schema = Schema::named({"a", "b", "c"})}), says(">person<") && says(">c<"));
}

TEST_CASE("Axes name the class and the unit where the model gives them", "[report]") {
  const Matrix& rows = loan_rows();
  const auto model = limpid::described(loan_risk, {.classes = {"repaid", "default"}, .unit = OutputUnit::probability});
  const auto shap = limpid::exact_shap(model, rows, rows.topRows(6));
  CHECK_THAT(plot::waterfall(shap, 0), says(">probability of default<"));
  CHECK_THAT(plot::shap_bars(shap), says("contribution to the probability of default over 90 rows"));
  CHECK_THAT(plot::beeswarm(shap, rows), says(">contribution to the probability of default<"));
  CHECK_THAT(plot::shap_dependence(shap, rows, 0), says(">contribution to the probability of default<"));
  CHECK_THAT(plot::partial_dependence(limpid::partial_dependence(model, rows, 0)), says(">probability of default<"));
  CHECK_THAT(plot::ale(limpid::ale(model, rows, 0)), says(">change in the probability of default<"));
  CHECK_THAT(plot::surface(limpid::pair_ale(model, rows, {0, 1})), says(">probability of default: "));
  CHECK_THAT(plot::lime(limpid::lime(model, rows.row(0), rows, {.samples = 100})),
             says("change in the probability of default per SD"));

  const auto logit = limpid::exact_shap(model, rows, rows.topRows(6), {.scale = limpid::Scale::logit});
  CHECK_THAT(plot::beeswarm(logit, rows), says(">contribution to the log-odds of default<"));
  const auto bare = limpid::exact_shap(loan_risk, rows, rows.topRows(6), {.scale = limpid::Scale::logit});
  CHECK_THAT(plot::beeswarm(bare, rows), says(">contribution to the log-odds<") && !says("explains"));

  const auto three = [](Row x) { return std::array{x[0], x[1], x[2]}; };
  const auto second_output = [&](const limpid::ModelDescription& facts) {
    return plot::partial_dependence(limpid::partial_dependence(limpid::described(three, facts), rows, 0),
                                    {.output = 1});
  };
  CHECK_THAT(second_output({}), says(">prediction 1<"));
  CHECK_THAT(second_output({.classes = {"cat", "dog", "owl"}}),
             says(">prediction for dog<") && says("explains: prediction for dog"));
  CHECK_THAT(second_output({.classes = {"3", "5", "7"}, .unit = OutputUnit::score}), says(">score for class 5<"));
}

TEST_CASE("A text is coloured by the output that the options choose", "[report]") {
  const std::string words = "good bad";
  const auto has = [](const std::string& text, const char* word) { return text.find(word) != std::string::npos; };
  const auto model = [&](const std::string& text) {
    return std::array{1.0 * has(text, "good"), 7.0 * has(text, "bad")};
  };
  const auto shap = limpid::exact_shap(limpid::text_game(model, words));
  CHECK_THAT(plot::text(shap, words), says(">+1<"));
  CHECK_THAT(plot::text(shap, words, {}, {.output = 1}), says(">+7<"));
  CHECK_THROWS_WITH(plot::text(shap, words, {}, {.schema = loan_schema()}), says("`schema` does not apply"));
}

TEST_CASE("A plot refuses an option that it would ignore", "[report]") {
  const Matrix& rows = loan_rows();
  const auto two = [](Row x) { return std::array{x[0], x[1]}; };
  const auto lime = limpid::lime(two, rows.row(0), rows, {.samples = 100, .output = 1});
  CHECK(plot::lime(lime, {.output = 1}) == plot::lime(lime));
  CHECK_THROWS_WITH(plot::lime(lime, {.output = 2}), says("limpid::plot::lime: the option `output` does not apply"));
  CHECK_THROWS_WITH(plot::lime(lime, {.top = 0}), says("top is 0"));
  CHECK_THROWS_WITH(plot::ale(limpid::ale(two, rows, 0), {}, {.top = 3}), says("`top` does not apply"));
  CHECK_THROWS_WITH(plot::histogram({1, 2}, {}, {.output = 1}), says("`output` does not apply"));
  CHECK_THAT(plot::histogram({1, 2}, {}, {.title = "Scores"}), says(">Scores<"));
}

}  // namespace plot_names
