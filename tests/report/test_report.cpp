#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <sstream>

#include "support/files.hpp"
#include "support/gallery.hpp"

namespace plot = limpid::plot;

namespace {

constexpr const char* hostile = "=1+\"</svg><script>&\x1b";

/// One of every result, on names that are hostile, long or not Latin, with a category and missing values.
struct Results {
  limpid::Schema schema{{{hostile},
                         {"days since the first of the customer's accounts was opened at any branch"},
                         {"都市", limpid::Kind::categorical, {"Oslo", "São Paulo", hostile}},
                         {"debt"},
                         {"rate"}}};
  Matrix data = [] {
    Matrix rows = normal_rows(400, 5);
    for (Index row = 0; row < 400; ++row) {
      rows.row(row).tail(3) << static_cast<double>(row % 3), row % 9 == 0 ? missing : 2e7 + 5e6 * rows(row, 3),
          1e-4 + 1e-7 * rows(row, 4);
    }
    return rows;
  }();
  limpid::Values labels =
      data.col(0).array() * data.col(1).array() + data.col(2).array() + (data.col(3).array() > 2e7).cast<double>() >
      1.4;
  limpid::TreeEnsemble model =
      limpid::fit_random_forest(data, labels, {.trees = 30, .min_leaf_rows = 3, .schema = schema});
  limpid::Importance importance = limpid::permutation_importance(model, data, labels, limpid::metrics::auc);
  limpid::Correlations correlations = limpid::correlations(data, {.schema = schema});
  List<limpid::PartialDependence> dependences = limpid::partial_dependence_of_all(model, data);
  limpid::AleCurve ale = limpid::ale(model, data, 2);
  limpid::Surface surface = limpid::pair_ale(model, data, {0, 1});
  limpid::InteractionStrength strength = limpid::interaction_strength(model, data, {.sample = 30});
  limpid::ShapInteractions pairs = limpid::TreeShap(model).interactions(data);
  limpid::LimeResult lime = limpid::lime(model, data.row(0), data);
  limpid::Stability stability = limpid::stability(
      [this](std::uint64_t seed) {
        return limpid::lime(model, data.row(1), data, {.samples = 40, .seed = seed}).slopes;
      },
      20, 3, schema);
  limpid::Counterfactual change = limpid::counterfactual(model, data.row(3), data, {.margin = 0.35});
  limpid::Anchor anchor = limpid::anchor(model, data.row(2), data);
  limpid::Reasons reasons = limpid::reasons(pairs.shap, 0, data, {.adverse = limpid::Direction::falling});
};

const Results& results() {
  static const Results made;
  return made;
}

/// Every tag closes in order, and no text holds a bracket or a bare ampersand.
bool is_well_formed(std::string_view svg) {
  List<std::string_view> open;
  for (std::size_t at = 0; at < svg.size(); ++at) {
    if (svg[at] == '>' || (svg[at] == '&' && svg.find(';', at) > at + 5) || svg[at] == '\x1b') return false;
    if (svg[at] != '<') continue;
    const std::string_view tag = svg.substr(at + 1, svg.find('>', at) - at - 1);
    at += tag.size() + 1;
    const std::string_view numbers = tag.substr(0, tag.find(";base64,"));
    if (numbers.find("nan") != std::string_view::npos || numbers.find("inf") != std::string_view::npos) return false;
    if (tag.starts_with('/') && (open.empty() || open.back() != tag.substr(1))) return false;
    if (tag.starts_with('/')) open.pop_back();
    if (!tag.starts_with('/') && !tag.ends_with('/')) open.push_back(tag.substr(0, tag.find(' ')));
  }
  return open.empty() && svg.starts_with("<svg");
}

template <limpid::Result R>
nlohmann::json check_forms(const R& result) {
  std::ostringstream text;
  text << result;
  CHECK(text.str().size() > 40);
  CHECK(text.str().find('\x1b') == std::string::npos);
  const std::string csv = '\n' + limpid::to_csv(result);
  for (const char* formula : {"\n=", ",=", "\n\"=", ",\"="}) CHECK(csv.find(formula) == std::string::npos);
  nlohmann::json json = nlohmann::json::parse(limpid::to_json(result));
  CHECK(json["format"] == "limpid-result");
  CHECK(json["version"] == 1);
  return json;
}

}  // namespace

TEST_CASE("Every result prints, and converts to JSON and CSV in which names stay text", "[report]") {
  const Results& r = results();
  CHECK(check_forms(r.importance)["features"][0] == hostile);
  CHECK(same(to_matrix(check_forms(r.correlations)["values"]), r.correlations.values));
  const nlohmann::json dependence = check_forms(r.dependences[3]);
  CHECK(same(to_matrix(dependence["values"]).transpose(), r.dependences[3].average.topRows(100)));
  CHECK(dependence["missing"][0] == r.dependences[3].average(100, 0));
  CHECK(check_forms(r.ale)["labels"].size() == 3);
  CHECK(same(to_matrix(check_forms(r.surface)["values"][0]), r.surface.values[0]));
  CHECK(check_forms(r.strength)["pairs"].size() == 10);
  CHECK(same(to_matrix(check_forms(r.pairs.shap)["values"]), r.pairs.shap.values));
  CHECK(same(to_matrix(check_forms(r.pairs)["interactions"][7][0]), r.pairs.matrix(7)));
  CHECK(check_forms(r.lime)["r2"] == r.lime.r2);
  CHECK(check_forms(r.stability)["runs"] == 20);
  CHECK(check_forms(r.change)["status"] == "found");
  CHECK(check_forms(r.anchor)["precision"] == r.anchor.precision);
  CHECK(check_forms(r.reasons)["reasons"].size() == static_cast<std::size_t>(r.reasons.reasons.size()));
  CHECK(check_forms(limpid::agreement(r.lime.contributions, limpid::contributions(r.pairs.shap, 0)))["top"] == 5);
  CHECK_THAT(limpid::to_csv(r.importance), says("\"'=1+\"\"</svg>"));
}

TEST_CASE("Every plot is well-formed SVG that names its method", "[report]") {
  const Results& r = results();
  const std::string sentence =
      "Well, <b>this</b> & that were not good — 都市 was great, and the very long afternoon that followed it was good "
      "enough to need a second line of text.";
  const auto words = limpid::lime(limpid::text_game(
      [](const std::string& s) {
        return static_cast<int>(s.find("great") != std::string::npos) - 0.5 * (s.find("not") != std::string::npos);
      },
      sentence));
  const limpid::Values image =
      Matrix::NullaryExpr(300, 200, [](Index i, Index j) { return std::sin(static_cast<double>(i * j) / 4000); })
          .eval()
          .reshaped<Eigen::RowMajor>();
  const auto segments = limpid::Segments::grid(300, 200, 3, 2);
  const auto parts =
      limpid::exact_shap(limpid::image_game([](Row x) { return x[10] + x[50'150] - x[30'020]; }, image, segments));
  const List<std::array<std::string, 3>> plots{
      {"importance", "seed: 0", plot::importance(r.importance)},
      {"dependence", ">missing<", plot::partial_dependence(r.dependences[3])},
      {"dependence-category", "São Paulo", plot::partial_dependence(r.dependences[2])},
      {"ale", "Accumulated", plot::ale(limpid::ale(r.model, r.data, 4), r.dependences[4])},
      {"ale-category", "Accumulated", plot::ale(r.ale, r.dependences[2])},
      {"surface", "Second-order", plot::surface(r.surface)},
      {"surface-category", "Partial", plot::surface(limpid::pair_dependence(r.model, r.data, {3, 2}))},
      {"waterfall", "debt = missing", plot::waterfall(r.pairs.shap, 0, r.data)},
      {"bars", "TreeSHAP", plot::shap_bars(r.pairs.shap)},
      {"beeswarm", "TreeSHAP", plot::beeswarm(r.pairs.shap, r.data)},
      {"scatter", "TreeSHAP", plot::shap_dependence(r.pairs.shap, r.data, "debt")},
      {"scatter-category", "São Paulo", plot::shap_dependence(r.pairs.shap, r.data, "都市")},
      {"interactions", "TreeSHAP", plot::interactions(r.pairs)},
      {"lime", "Weighted R", plot::lime(r.lime)},
      {"stability", "of 20", plot::stability(r.stability)},
      {"histogram", "400 rows", plot::histogram(r.model.predict(r.data), r.labels)},
      {"counterfactual", "→", plot::counterfactual(r.change)},
      {"text", "LIME", plot::text(words, sentence)},
      {"image", "Exact SHAP", plot::image(parts, image, segments)},
      {"constant", "3 rows", plot::histogram({0, 0, 0})}};
  for (const auto& [name, words_in_it, svg] : plots) {
    CAPTURE(std::string(name));
    CHECK(is_well_formed(svg));
    CHECK_THAT(svg, says(words_in_it));
    keep_for_browser(name + ".svg", svg);
  }
}

TEST_CASE("A long class label and broken UTF-8 stay text, inside the picture", "[report]") {
  const Results& r = results();
  const std::string label = std::string(hostile) + " \xff and every other applicant who was late with a payment";
  const auto model = limpid::described(r.model, {.classes = {"good", label}, .unit = limpid::OutputUnit::probability});
  const Matrix rows = r.data.topRows(20);
  const limpid::ShapValues shap = limpid::TreeShap(model).explain(rows);
  const List<std::array<std::string, 2>> plots{
      {"class-waterfall", plot::waterfall(shap, 0, rows)},
      {"class-bars", plot::shap_bars(shap)},
      {"class-dependence", plot::partial_dependence(limpid::partial_dependence(model, rows, "rate"))},
      {"class-surface", plot::surface(limpid::pair_dependence(model, rows, {"rate", "都市"}))}};
  for (const auto& [name, svg] : plots) {
    CAPTURE(std::string(name));
    CHECK(is_well_formed(svg));
    CHECK_THAT(svg, says("=1+&quot;&lt;/svg&gt;"));
    CHECK(svg.find('\xff') == std::string::npos);
    keep_for_browser(name + ".svg", svg);
  }
  CHECK_THAT(plots[0][1], says("\uFFFD and every other"));
}

TEST_CASE("Plots of a million rows stay small", "[report]") {
  const Matrix data = normal_rows(1'000'000, 2);
  const limpid::ShapValues shap{.values = data, .base_values = {0}, .players = {{"a", {0}}, {"b", {1}}}};
  for (const std::string& svg :
       {plot::beeswarm(shap, data), plot::shap_dependence(shap, data, 0), plot::histogram(data.col(0))}) {
    CHECK(svg.size() < 60'000);
    CHECK(is_well_formed(svg));
  }
}

TEST_CASE("A report that is filled by hand holds every part, loads nothing, and keeps names as text", "[report]") {
  const Results& r = results();
  const limpid::ValidationReport report{
      .title = hostile,
      .schema = r.schema,
      .facts = {{hostile, hostile}},
      .quality = {{"AUC", 0.9}},
      .predictions = r.model.predict(r.data),
      .importance = r.importance,
      .correlations = r.correlations,
      .correlation_threshold = 0.01,
      .effects = {{r.dependences[2], r.ale}},
      .shap = r.pairs.shap,
      .explained_rows = r.data,
      .cases = {{hostile, r.data.row(3), limpid::TreeShap(r.model).explain(r.data.row(3)), 0, r.change, r.anchor}}};
  const std::string html = report.html();
  for (const char* part : {"Predictions", "Drivers", "Features", "Structure", "Cases", "About"}) {
    CHECK_THAT(html, says(std::string("<h2>") + part));
  }
  for (const char* outside : {"<script>&", "src=", "<link", "url(", "href=\"h"}) {
    CHECK(html.find(outside) == std::string::npos);
  }
  CHECK(limpid::ValidationReport{}.html().find("<h2>") == std::string::npos);
  keep_for_browser("filled_by_hand.html", html);
}
