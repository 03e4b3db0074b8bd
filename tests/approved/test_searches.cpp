// Where a seed leads each method that samples or searches, and how many predictions that takes.
#include <limpid/detail/text/character_kinds.hpp>
#include <numeric>

#include "approval.hpp"
#include "scenes.hpp"

namespace {

std::string numbered(const std::string& heading, Index number) { return heading + ' ' + std::to_string(number); }

}  // namespace

TEST_CASE("The estimates of SHAP values are as approved", "[approved]") {
  using namespace limpid;
  const ModelRef model = scenes::tangled_model();
  Transcript out;
  for (const Index features : {9, 14, 40, 150}) {
    const Matrix row = scenes::bells(1, features, 1);
    const Matrix background = scenes::bells(4, features, 2);
    const auto add = [&](const std::string& method, const ShapValues& shap) {
      out.add_saved(numbered(method + ", features", features), shap);
    };
    for (const Index coalitions : {Index{0}, Index{32}, 3 * features + 8, 6 * features, 12 * features}) {
      add("Kernel", kernel_shap(model, row, background, {.coalitions = coalitions}));
    }
    add("Kernel", kernel_shap(model, row, background, {.precision = 0.004}));
    add("regression",
        kernel_shap(model, row, background, {.coalitions = 8 * features, .estimator = KernelEstimator::regression}));
    add("permutation", permutation_shap(model, row, background, {.coalitions = 12 * features}));
    add("permutation", permutation_shap(model, row, background, {.precision = 0.05, .scale = Scale::logit}));
    // Rank correlations of few rows would tie, and rounding would then choose among them.
    const Hierarchy alike = correlation_hierarchy(correlations(scenes::bells(30, features, 3)));
    add("partition", partition_shap(model, row, background, {.coalitions = 3 * features, .hierarchy = alike}));

    const auto with_rule = [](Row x) {
      return std::accumulate(x.begin(), x.end(), 0.0) + (x[0] > x[1] && x[2] < x[7] && x[4] * x[8] > 0 ? 5 : 0);
    };
    add("Kernel on a rule", kernel_shap(with_rule, row, background, {.coalitions = 16 * features}));
    add("permutation on a rule", permutation_shap(with_rule, row, background, {.coalitions = 16 * features}));
  }
  out.check("shap-estimates");
}

TEST_CASE("The values that are carried through a link are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Matrix rows = scene.test.data.topRows(2);
  const Matrix background = scene.test.data.bottomRows(80);
  EnsembleParts parts = scene.forest.parts();
  for (Tree& tree : parts.trees) {
    for (double& value : tree.values) value = 9 * (value - 0.4);
  }
  parts.link = {LinkKind::sigmoid};
  const TreeEnsemble boosted(parts);
  const LinearModel softmax(
      {.coefficients = Matrix{{1, -2, 0.5}, {0, 1, 1}, {-1, 0.25, 0}}, .link = {LinkKind::softmax}});
  const Matrix flowers = scenes::flowers(90, 1).data;

  Transcript out;
  out.add("trees", Explainer(boosted, background, {.scale = Scale::prediction}).explain(rows));
  out.add("trees without a background", shap_values(boosted, rows));
  out.add("loss of trees", loss_shap(boosted, rows, {0, 1}, background));
  out.add("softmax", Explainer(softmax, flowers, {.scale = Scale::prediction}).explain(flowers.topRows(1)));
  out.add("loss of a softmax", loss_shap(softmax, flowers.topRows(3), {2, 0, 1}, flowers));
  out.add("a sampled background", Explainer(scene.opaque, background).explain(rows));
  out.check("carried-values");
}

TEST_CASE("LIME's surrogates are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Matrix houses = scenes::houses(300, 1).data;
  Transcript out;
  Index row = 0;
  for (const LimeSampling sampling : {LimeSampling::low_variance, LimeSampling::around_case, LimeSampling::around_mean,
                                      LimeSampling::from_columns, LimeSampling::quartiles}) {
    const LimeOptions options{.samples = 300, .top = row % 2 == 0 ? 0 : 3, .sampling = sampling};
    out.add_saved(numbered("loan", row), lime(scene.forest, scene.test.data.row(row), scene.test.data, options));
    out.add_saved(numbered("house", row), lime(scenes::house_model(), houses.row(row), houses, options));
    ++row;
  }
  for (const Index features : {20, 300}) {
    const Matrix data = scenes::bells(60, features, 1);
    for (const LimeSelection selection : {LimeSelection::forward, LimeSelection::largest}) {
      out.add_saved(numbered("features", features), lime(scenes::tangled_model(), data.row(0), data,
                                                         {.samples = 5 * features, .top = 5, .selection = selection}));
    }
    const Game game = table_game(scenes::tangled_model(), data.row(0), data.bottomRows(2));
    out.add_saved(numbered("players", features), lime(game, {.samples = 5 * features}));
  }
  out.check("lime");
}

TEST_CASE("The counterfactuals that the searches find are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Background loans(scene.test.data);
  const Matrix bells = scenes::bells(200, 12, 1);
  const Matrix houses = scenes::houses(300, 1).data;
  const Matrix flowers = scenes::flowers(200, 1).data;
  Transcript out;
  Index row = 0;
  for (const auto search :
       {CounterfactualSearch::automatic, CounterfactualSearch::automatic, CounterfactualSearch::wachter,
        CounterfactualSearch::greedy, CounterfactualSearch::nearest_unlike}) {
    const CounterfactualOptions options{.budget = 6000, .search = search};
    out.add_saved(numbered("loan", row), counterfactual(scene.opaque, scene.test.data.row(row), loans, options));
    out.add_saved(numbered("tangle", row), counterfactual(scenes::tangled_model(), bells.row(row), bells, options));
    out.add_saved(numbered("flower", row), counterfactual(scenes::flower_model(), flowers.row(row), flowers, options));
    ++row;
  }
  const List<Constraint> limits{{.feature = "income", .step = 50, .may_fill_missing = true},
                                {.feature = "debt", .upper = 1500, .cost = 0.5},
                                {.feature = "age", .direction = Direction::rising},
                                {.feature = "home", .allowed = {0, 2}}};
  for (; row < 9; ++row) {
    const Vector loan = scene.test.data.row(row);
    const CounterfactualOptions limited{
        .cutoff = 0.55, .constraints = limits, .relations = {{.feature = "debt", .at_most = "income", .factor = 1.5}}};
    out.add_saved(numbered("limited loan", row), counterfactual(scene.opaque, loan, loans, limited));
    out.add_saved(numbered("limited trees", row), counterfactual(scene.forest, loan, loans, limited));
    out.add_saved(numbered("little effort", row),
                  counterfactual(scene.forest, loan, loans, {.cutoff = 0.65, .effort = 300 * row * row}));
    out.add_saved(numbered("far tangle", row), counterfactual(scenes::tangled_model(), bells.row(row), bells,
                                                              {.range = Range{0.99, 0.995}, .max_changes = row - 3}));
  }
  out.add_saved("near the data", counterfactual(scene.forest, scene.test.data.row(0), loans, {.near_data = 1}));
  out.add_saved("three ways", counterfactuals(scenes::tangled_model(), bells.row(9), bells, 3, {.margin = 0.1}));
  out.add_saved("derived", counterfactual(scenes::house_model(), houses.row(0), houses,
                                          {.range = Range{280'000, 290'000},
                                           .fixed = {"district"},
                                           .derived = {"rooms"},
                                           .derive = [](std::span<double> x) { x[1] = std::round(x[0] / 25); }}));
  out.check("counterfactuals");
}

TEST_CASE("The anchors that the searches find are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Matrix bells = scenes::bells(300, 12, 1);
  Transcript out;
  for (Index row = 1; row < 8; ++row) {
    const AnchorOptions options{.precision = row % 2 == 0 ? 0.9 : 0.97,
                                .budget = row == 5 ? 1500 : 200'000,
                                .search = row < 6 ? AnchorSearch::automatic : AnchorSearch::greedy};
    out.add_saved(numbered("loan", row), anchor(scene.opaque, scene.test.data.row(row), scene.test.data, options));
    out.add_saved(numbered("tangle", row), anchor(scenes::tangled_model(), bells.row(row), bells, options));
  }
  out.check("anchors");
}

TEST_CASE("How far the proofs get on a given effort is as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Box seen = Box::of(scene.test.data);
  Transcript out;
  for (const Index effort : {2000, 30'000, 1'000'000}) {
    out.add(numbered("range, effort", effort), output_range(scene.forest, seen, {.effort = effort}));
    out.add(numbered("effect, effort", effort), largest_effect(scene.forest, {"home", "region"}, {.effort = effort}));
    out.add(numbered("monotone, effort", effort),
            verify_monotone(scene.forest, "grade", Direction::rising, {.box = seen, .effort = effort}));
    out.add(numbered("reason, effort", effort),
            sufficient_reason(scene.forest, scene.test.data.row(1), {.box = seen, .effort = effort}));
  }
  const Tumours& many = tumours();
  for (const Index effort : {300'000, 3'000'000}) {
    const CounterfactualOptions few_changes{.max_changes = 5, .effort = effort};
    out.add_saved(numbered("tumour, effort", effort),
                  counterfactual(many.forest, many.test.data.row(0), many.train.data, few_changes));
    out.add_saved(numbered("another, effort", effort),
                  counterfactual(many.forest, many.test.data.row(5), many.train.data, {.effort = effort}));
    out.add_saved(numbered("tumours' range, effort", effort),
                  output_range(many.forest, Box::around(many.test.data.row(3), 0.05), {.effort = effort}));
  }
  out.check("proofs");
}

TEST_CASE("The games of a text and of an image are as approved", "[approved]") {
  using namespace limpid;
  const auto tone = [](const std::string& text) {
    const auto has = [&](const char* word) { return text.find(word) != std::string::npos ? 1.0 : 0.0; };
    return scenes::squashed(has("fine") * (1 - 2 * has("not")) + has("warm") / 2 - has("late") * has("cold") / 3);
  };
  const std::string review =
      "The soup was not fine, and came late. It was cold!\n\nBut the room is warm; we'll return.";
  const Game words = text_game(tone, review);
  const ShapValues of_words = partition_shap(words, {.coalitions = 60});
  check_approved("text.svg", plot::text(of_words, review));

  constexpr Index side = 16;
  Random random(1, "picture");
  List<double> picture;
  for (Index pixel = 0; pixel < side * side; ++pixel) {
    const Index across = pixel % side - 6;
    const Index down = pixel / side - 9;
    const double disc = across * across + down * down < 20 ? 150 : 20;
    picture.insert(picture.end(), {disc + scenes::whole_below(random, 30), 60, static_cast<double>(pixel) / 2});
  }
  const auto redness = [](Row x) { return scenes::squashed((x[450] * x[453] / 100 - x[30] + x[600]) / 200); };
  const Segments regions = Segments::regions(picture, side, side, {.count = 9, .channels_first = false});
  const ImageOptions blurred{.channels_first = false, .blur = 3};
  const ShapValues of_regions = partition_shap(image_game(redness, picture, regions, blurred), {.coalitions = 24});
  check_approved("image.svg", plot::image(of_regions, picture, regions, blurred));

  Transcript out;
  out.add("words", of_words);
  out.add_saved("words by LIME", lime(words, {.samples = 200, .top = 4}));
  out.add("regions", of_regions);
  out.check("games");
}

TEST_CASE("The part that each character plays in dividing a text is as approved", "[approved]") {
  using limpid::detail::text::kind_of;
  constexpr unsigned last_code = 0xE1000;
  std::ostringstream runs;
  for (unsigned code = 0; code <= last_code; ++code) {
    if (code > 0 && kind_of(code) == kind_of(code - 1)) continue;
    runs << "from U+" << std::hex << code << ": kind " << std::dec << static_cast<int>(kind_of(code)) << '\n';
  }
  check_approved("characters.txt", runs.str());
}
