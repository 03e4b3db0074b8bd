// Widths, levels, outliers and limits of plots, the partners of dependence plots, and what the dots give away.
#include <filesystem>
#include <limpid/detail/svg/marks.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/files.hpp"
#include "support/numbers.hpp"

namespace plot_layout {
namespace {

namespace plot = limpid::plot;
namespace svg = limpid::detail::svg;
using limpid::infinity;
using limpid::PlotOptions;
using limpid::ShapValues;

std::string label(const std::string& text) { return '>' + text + '<'; }

ShapValues explained(Matrix values, const limpid::Schema& schema = {}) {
  const limpid::Players players = limpid::Players::grouped(schema, values.cols());
  return {.values = std::move(values), .base_values = {0}, .players = players};
}

/// A model of 50 states, three long names, a size with one outlier, and noise.
struct Shop {
  limpid::Schema schema = [] {
    List<std::string> states;
    for (int state = 0; state < 50; ++state) states.push_back("S" + std::to_string(state));
    const List<std::string> jobs{"self-employed for under two years", "employed by a public body", "retired"};
    return limpid::Schema(
        {{"state", limpid::Kind::categorical, states}, {"job", limpid::Kind::categorical, jobs}, {"size"}, {"noise"}});
  }();
  Matrix data = [] {
    Matrix rows = normal_rows(150, 4);
    for (Index row = 0; row < rows.rows(); ++row) {
      rows.row(row).head(2) << static_cast<double>(row % 50), static_cast<double>(row % 3);
    }
    rows(7, 2) = 500;
    return rows;
  }();
  limpid::ModelRef model =
      limpid::described([](Row x) { return std::sin(x[0]) + x[2] * (1 + x[1]) + std::tanh(x[3]); }, {.schema = schema});
  ShapValues shap = limpid::exact_shap(model, data, data.bottomRows(6));

  [[nodiscard]] List<std::string> plots_of(const char* name, const PlotOptions& options) const {
    const auto dependence = limpid::partial_dependence(model, data.topRows(50), name, {.grid = {.points = 20}});
    return {plot::ale(limpid::ale(model, data, name), dependence, options),
            plot::partial_dependence(dependence, options), plot::shap_dependence(shap, data, name, options)};
  }
};

const Shop& shop() {
  static const Shop made;
  return made;
}

}  // namespace

TEST_CASE("Every level has its label at every width", "[report]") {
  const Shop& s = shop();
  const double width = GENERATE(320, 372, 570, 720, 1160);
  const List<std::string> states = s.schema[0].labels;
  List<std::string> plots = s.plots_of("state", {.width = width});
  plots.push_back(
      plot::surface(limpid::pair_dependence(s.model, s.data.topRows(50), {"state", "job"}), {.width = width}));
  for (const std::string& picture : plots) {
    CHECK_THAT(picture, says("viewBox=\"0 0 " + std::to_string(static_cast<int>(width))));
    const auto is_labelled = [&](const std::string& state) { return picture.find(label(state)) != std::string::npos; };
    CHECK(std::count_if(states.begin(), states.end(), is_labelled) == 50);
  }
  for (const std::string& picture : s.plots_of("job", {.width = width})) {
    CHECK_THAT(picture, says(">self-employed for under two years</text>"));
    plots.push_back(picture);
  }
  for (const std::string& picture : s.plots_of("size", {.width = width})) plots.push_back(picture);
  plots.push_back(plot::beeswarm(s.shap, s.data, {.width = width}));
  CHECK_THAT(plots.back(), says(label("retired")) && says(label("44 others")) && says(svg::level_colours[2]));
  plots.push_back(plot::waterfall(s.shap, 0, s.data, {.width = width}));

  const std::filesystem::path gallery = LIMPID_PROGRAM_DIR "/gallery";
  std::filesystem::create_directories(gallery);
  for (Index i = 0; i < plots.size(); ++i) {
    limpid::write_file(gallery / limpid::detail::concat("layout-", width, '-', i, ".svg"), plots[i]);
  }
}

TEST_CASE("A plot says what it leaves out, even without notes", "[report]") {
  for (const std::string& picture : shop().plots_of("state", {.top = 5, .notes = false})) {
    CHECK_THAT(picture, says("Of 50 levels, the 5 ") && !says("scale:"));
  }
  const ShapValues thirteen = explained(normal_rows(5, 13));
  CHECK_THAT(plot::shap_bars(thirteen), !says("The largest"));
  CHECK_THAT(plot::shap_bars(thirteen, {.top = 12, .notes = false}), says("The largest 12 of 13"));
  CHECK_THAT(plot::shap_bars(explained(normal_rows(5, 16))), says("The largest 12 of 16"));
}

TEST_CASE("One outlier leaves the axes to the rest, and is owned up to", "[report]") {
  const Shop& s = shop();
  const List<std::string> size = s.plots_of("size", {.notes = false});
  for (const Index i : {0, 2}) CHECK_THAT(size[i], says("size goes up to 500") && says(label("-1")));
  CHECK_THAT(s.plots_of("noise", {})[1], says("a curve goes up to 100") && !says(label("200")));
  CHECK_THAT(plot::beeswarm(s.shap, s.data), says("a contribution goes up to") && !says(label("200")));
  CHECK_THAT(plot::histogram(s.data.col(2)), says("the prediction goes up to 500") && says(label("-1")));
  CHECK_THAT(s.plots_of("noise", {})[0], !says("Arrows"));

  Matrix flag = Matrix::Zero(300, 1);
  flag.topRows(2).setOnes();
  const ShapValues rare = explained(5 * flag + 0.01 * normal_rows(300, 1));
  CHECK_THAT(plot::shap_dependence(rare, flag, 0), !says("Arrows"));
}

TEST_CASE("Limits end the axes, or are refused", "[report]") {
  const Shop& s = shop();
  for (const std::string& picture : s.plots_of("noise", {.x_limits = {0, infinity}, .y_limits = {100, 200}})) {
    CHECK_THAT(picture, says("noise goes down to -") && says(label("160")) && !says(label("-1")));
  }
  CHECK_THAT(s.plots_of("size", {.x_limits = {-10, 510}})[0], says(label("400")) && !says("Arrows"));
  CHECK_THAT(plot::shap_bars(explained(Matrix{{7, 1}}), {.x_limits = {.upper = 2}}), says("a bar goes up to 7"));
  CHECK_THROWS_WITH(s.plots_of("state", {.x_limits = {0, 1}}), says("`x_limits` does not apply"));
  CHECK_THROWS_WITH(plot::beeswarm(s.shap, s.data, {.y_limits = {0, 1}}), says("`y_limits` does not apply"));
  CHECK_THROWS_WITH(plot::shap_bars(s.shap, {.x_limits = {1, missing}}), says("x_limits must have its lower end"));
  CHECK_THROWS_WITH(plot::shap_bars(s.shap, {.width = 319}), says("from 320 to 4000"));
}

TEST_CASE("Marks are cut at the frame, where arrows stand for the rest", "[report]") {
  const svg::Frame frame{.left = 10, .top = 10, .right = 110, .bottom = 110};
  svg::Canvas<> canvas("", 320);
  svg::draw_line(canvas, frame, {{10, 50}, {20, 50}, {30, 50}, {50, -30}, {70, 50}}, {});
  svg::draw_dots(canvas, frame, {{40, 20}, {20.2, 30}, {19.9, 30}, {900, 60}}, {});
  CHECK_THAT(canvas.finish(), says("\"M10 50h20l10-40M60 10l10 40\"") && says("\"M40 9l4 7h-8zM60 9l4 7h-8z\"") &&
                                  says("\"m20 30h0m20-10h0\"") && says("\"M111 60l-7 4v-8z\""));
}

TEST_CASE("A feature's partner is the one that it was made to interact with", "[report]") {
  const Index seed = GENERATE(0, 1, 2);
  Matrix data = normal_rows(400 * (seed + 1), 30).bottomRows(400);
  data.col(2) = (data.col(2).array().abs() * 2).floor().min(3);
  data.col(5) = data.col(4) + 0.1 * data.col(5);  // A twin explains nothing that the feature's own value does not.
  List<limpid::Feature> features(30);
  features[2] = {"city", limpid::Kind::categorical, {"Oslo", "Lyon", "Graz", "Bern"}};
  Matrix values = data;
  values.col(0).array() += data.col(0).array() * data.col(1).array() + 0.3 * data.col(9).array();
  values.col(3).array() += data.col(3).array() * (data.col(2).array() == 1).cast<double>();
  values.col(2).array() += data.col(3).array() * (data.col(2).array() == 1).cast<double>();
  values.col(4) = (data.col(4).array() > 0.4).cast<double>();
  limpid::Random random(static_cast<std::uint64_t>(seed), "spread");
  for (Index j = 10; j < 30; ++j) {
    for (Index row = 0; row < data.rows(); ++row) values(row, j) += std::pow(random.normal(), 3);
  }
  const ShapValues shap = explained(values, limpid::Schema(features));
  List<std::optional<Index>> expected(30);
  expected[0] = 1;
  expected[2] = 3;
  expected[3] = 2;
  CHECK(plot::strongest_partners(shap, data) == expected);
  CHECK(plot::shap_dependence(shap, data, 3) == plot::shap_dependence(shap, data, 3, {}, "city"));
  CHECK(plot::shap_dependence(shap, data, 4) == plot::shap_dependence(shap, data, 4, {}, std::nullopt));
  CHECK_THAT(plot::shap_dependence(shap, data, 3), says(label("city:")) && says(label("Lyon")));
  CHECK_THAT(plot::shap_dependence(shap, data, 3, {}, std::nullopt), !says("Lyon"));
}

TEST_CASE("The order of the rows leaves no trace in a plot", "[report]") {
  const Shop& s = shop();
  const List<Index> order = limpid::Random(1, "order").permutation(s.data.rows());
  const Matrix data = limpid::DataView(s.data).gather(order);
  const ShapValues shap = explained(limpid::DataView(s.shap.values).gather(order), s.schema);
  const PlotOptions bare{.notes = false};
  CHECK(plot::beeswarm(shap, data, bare) == plot::beeswarm(s.shap, s.data, bare));
  for (const char* const name : {"state", "job", "size"}) {
    CHECK(plot::shap_dependence(shap, data, name, bare) == plot::shap_dependence(s.shap, s.data, name, bare));
  }
  auto dependence = limpid::partial_dependence(s.model, s.data.topRows(30), "noise");
  const std::string before = plot::partial_dependence(dependence);
  dependence.ice[0].colwise().reverseInPlace();
  CHECK(plot::partial_dependence(dependence) == before);
}

TEST_CASE("Narrow plots take few bytes, have no ids, and show values under the pointer", "[report]") {
  const List<std::string> plots = shop().plots_of("noise", {.width = 372, .notes = false});
  CHECK(plots[0].size() <= 2500);
  CHECK(plots[2].size() <= 2500);
  for (const std::string& picture : plots) CHECK_THAT(picture, !says(" id="));
  CHECK_THAT(shop().plots_of("job", {})[2], says("<title>retired: mean "));
  ShapValues shap = explained(Matrix{{7, 1}});
  shap.about.scale = limpid::Scale::margin;
  CHECK_THAT(plot::waterfall(shap, 0, {}, {.notes = false}),
             says("<title>f0: +7<") && says("raw score") && !says("margin"));
}

}  // namespace plot_layout
