#include <limpid/detail/parallel.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <thread>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/fork.hpp"
#include "support/random_trees.hpp"

using limpid::TreeShap;

namespace {

Matrix totals(const limpid::ShapValues& shap) {
  return Matrix::NullaryExpr(shap.rows(), shap.outputs(),
                             [&](Index row, Index output) { return shap.total(row, output); });
}

/// A user's own type. It has a link, and can be made to disagree with its trees.
struct Scorecard {
  limpid::TreeEnsemble forest = with_link(random_ensemble(1), {limpid::LinkKind::sigmoid});
  double factor = 1;

  [[nodiscard]] Matrix predict(const Matrix& rows) const { return factor * forest.predict(rows); }
};

limpid::Schema five_names() { return limpid::Schema::named({"age", "debt", "city", "income", "term"}); }

}  // namespace

template <>
struct limpid::ModelTraits<Scorecard> {
  static limpid::ModelDescription describe(const Scorecard& model) {
    return {.schema = five_names(),
            .classes = {"repaid", "defaulted"},
            .unit = limpid::OutputUnit::probability,
            .trees = model.forest};
  }
};

TEST_CASE("A model that describes its trees gets their values, under its own names and classes", "[shap]") {
  const limpid::TreeEnsemble forest = Scorecard().forest;
  const Matrix data = awkward_rows(30, 5, 1);
  const TreeShap by_covers{Scorecard()};
  const TreeShap by_background(Scorecard(), awkward_rows(9, 5, 2));
  const TreeShap bare_by_covers(forest);
  const TreeShap bare_by_background(forest, awkward_rows(9, 5, 2));
  CHECK(same(by_covers.explain(data).values, bare_by_covers.explain(data).values));
  CHECK(same(by_background.explain(data).values, bare_by_background.explain(data).values));

  const limpid::ShapValues shap = by_covers.explain(data);
  CHECK(shap(4, "income") == shap.values(4, 3));
  CHECK(shap.players.schema() == five_names());
  CHECK(shap.about.outputs == 1);
  CHECK(shap.about.meaning.class_of(0, 1) == "defaulted");

  const auto function = [forest](const Matrix& rows) { return forest.predict(rows); };
  const TreeShap of_lambda(limpid::described(function, {.schema = five_names(), .trees = forest}));
  CHECK(of_lambda.explain(data)(4, "income") == shap.values(4, 3));
  CHECK_THROWS_WITH(TreeShap(function), says("does not describe any trees") && says("use kernel_shap"));
  CHECK_THROWS_WITH(TreeShap(function, data), says("does not describe any trees"));
}

TEST_CASE("A model that disagrees with its trees is refused on the first rows", "[shap]") {
  const Scorecard halved{.factor = 0.5};
  const Matrix data = awkward_rows(30, 5, 1);
  const TreeShap explainer(halved);
  List<double> values(5);
  CHECK_THROWS_AS(TreeShap(halved, data), limpid::ModelError);
  CHECK_THROWS_AS(explainer.explain(data), limpid::ModelError);
  CHECK_THROWS_AS(explainer.explain_row(data.row(0), values), limpid::ModelError);
  CHECK_THROWS_AS(explainer.explain_blocks(data, [](Index, const limpid::ShapValues&) {}), limpid::ModelError);
  CHECK_THROWS_WITH(explainer.interactions(data), says("the trees in its description give"));
}

TEST_CASE("An explainer keeps a model that was moved in, and refers to one in std::ref", "[shap]") {
  struct Unique {
    std::unique_ptr<Scorecard> card = std::make_unique<Scorecard>();
    [[nodiscard]] Matrix predict(const Matrix& rows) const { return card->predict(rows); }
  };
  const Matrix data = awkward_rows(4, 5, 1);
  Scorecard card;
  const TreeShap owning(limpid::described(Unique(), {.trees = card.forest}));
  const TreeShap copying(card);
  const TreeShap referring(std::ref(card));
  card.factor = 0.5;
  CHECK(same(owning.explain(data).values, copying.explain(data).values));
  CHECK_THROWS_AS(referring.explain(data), limpid::ModelError);
}

TEST_CASE("Values on the margin name the margin's unit", "[shap]") {
  using limpid::LinkKind;
  using limpid::OutputUnit;
  const Matrix data = awkward_rows(2, 5, 1);
  const auto unit = [&](const auto& model, const limpid::TreeShapOptions& options = {}) {
    return TreeShap(model, options).explain(data).about.meaning.unit;
  };
  const limpid::TreeEnsemble plain = random_ensemble(1);
  CHECK(unit(Scorecard()) == OutputUnit::log_odds);
  CHECK(unit(Scorecard(), {.scale = limpid::Scale::prediction}) == OutputUnit::probability);
  CHECK(unit(Scorecard().forest.margin()) == OutputUnit::log_odds);
  CHECK(unit(with_link(plain, {LinkKind::exp})) == OutputUnit::log_target);
  CHECK(unit(with_link(plain, {LinkKind::sigmoid, 2})) == OutputUnit::score);  // It is half the log-odds.
  CHECK(unit(limpid::described(plain, {.unit = OutputUnit::target})) == OutputUnit::target);
  CHECK(unit(limpid::described(Scorecard().forest.margin(), {.unit = OutputUnit::score})) == OutputUnit::score);
  CHECK(TreeShap(Scorecard(), data).interactions(data).about.meaning.unit == OutputUnit::log_odds);
}

TEST_CASE("Pairs are chosen by name, and a group answers to its name and its first column", "[shap]") {
  const Matrix data = awkward_rows(10, 5, 1);
  const TreeShap explainer(Scorecard(), {.schema = limpid::Schema(five_names().features(), {{"person", {0, 2}}})});
  const limpid::ShapInteractions all = explainer.interactions(data);
  const limpid::ShapInteractions chosen = explainer.interactions(data, {.pairs = {{"person", "term"}, {3, 0}}});
  CHECK(chosen.pair_values.cols() == 2);
  CHECK(chosen.about.method == "TreeSHAP");
  CHECK(chosen.players.names() == List<std::string>{"person", "debt", "income", "term"});
  for (Index row = 0; row < data.rows(); ++row) {
    CHECK_THAT(chosen(row, "term", "person"), WithinAbs(all.of_players(row, 0, 3), 1e-13));
    CHECK_THAT(chosen(row, "income", 0), WithinAbs(all.of_players(row, 0, 2), 1e-13));
  }
  CHECK_THROWS_WITH(explainer.interactions(data, {.pairs = {{"debt", "wage"}}}), says("no feature named 'wage'"));
  CHECK_THROWS_WITH(explainer.interactions(data, {.pairs = {{"debt", "city"}}}), says("as a part of 'person'"));
  CHECK_THROWS_WITH(explainer.interactions(data, {.pairs = {{"debt", 1}}}), says("two different features"));
}

TEST_CASE("The reference forest gives scikit-learn's predictions and shap's values", "[shap]") {
  const Tumours& t = tumours();
  const limpid::ShapValues shap = TreeShap(t.forest).explain(t.test.data);
  CHECK(gap(t.forest.predict(t.test.data), to_matrix(t.expected["prediction"])) < 1e-12);
  CHECK(gap(shap.values, to_matrix(t.expected["tree_shap"]["values"])) < 1e-12);
  CHECK_THAT(shap.base_value(), WithinAbs(t.expected["tree_shap"]["base_value"].get<double>(), 1e-12));
  CHECK(shap.name(23) == "worst area");
}

TEST_CASE("Only the path-dependent game credits a feature that merely routes", "[shap]") {
  // f = b, in a tree that splits on a first. The cells (a, b) hold 40, 10, 10 and 40 rows.
  const limpid::Tree tree{.nodes = {{0, -1, 0.5, 1, 2}, {1, -1, 0.5, 3, 4}, {1, -1, 0.5, 5, 6}, {}, {}, {}, {}},
                          .values = {0, 0, 0, 0, 1, 0, 1},
                          .covers = {100, 50, 50, 40, 10, 10, 40}};
  const limpid::TreeEnsemble model({.features = 2, .trees = {tree}});
  const Matrix cells{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  CHECK(gap(TreeShap(model).explain(cells.row(3)).values, Matrix{{0.15, 0.35}}) < 1e-15);
  CHECK(gap(TreeShap(model, cells, {.weights = {40, 10, 10, 40}}).explain(cells.row(3)).values, Matrix{{0, 0.5}}) <
        1e-15);
}

TEST_CASE("Threads, earlier calls and blocks do not change a result", "[shap][threads]") {
  const limpid::TreeEnsemble model =
      random_ensemble(1, {.features = 20, .depth = 9, .trees = 60, .outputs = 2, .leaf_chance = 0.1});
  const Matrix data = awkward_rows(GENERATE(3, 1500), 20, 1);
  for (const TreeShap& explainer : {TreeShap(model), TreeShap(model, awkward_rows(30, 20, 2))}) {
    const limpid::ShapValues shap = explainer.explain(data);
    CHECK(gap(totals(shap), model.predict(data)) < 1e-11);
    CHECK(same(explainer.explain(data, {.execution = {.threads = 2}}).values, shap.values));
    CHECK(gap(explainer.explain(data.topRows(2)).values, shap.values.topRows(2)) < 1e-12);
    CHECK(same(explainer.explain(data, {.execution = {.threads = 7}}).values, shap.values));
  }
}

TEST_CASE("Streamed blocks make up the whole result", "[shap]") {
  const TreeShap explainer(random_ensemble(2));
  const Matrix data = awkward_rows(70'000, 5, 1);
  Matrix streamed = Matrix::Constant(data.rows(), 5, missing);
  Index blocks = 0;
  explainer.explain_blocks(data, [&](Index first, const limpid::ShapValues& shap) {
    streamed.middleRows(first, shap.rows()) = shap.values;
    ++blocks;
  });
  CHECK(blocks > 1);
  CHECK(gap(streamed, explainer.explain(data).values) < 1e-13);
}

TEST_CASE("Many threads can explain single rows at once", "[shap][threads]") {
  const TreeShap explainer(tumours().forest);
  const Matrix& data = tumours().test.data;
  Matrix values(data.rows(), 30);
  const auto serve = [&](Index row, Index) { explainer.explain_row(data.row(row), {&values(row, 0), 30}); };
  limpid::detail::parallel_for(data.rows(), {.threads = 4}, serve, 1);
  CHECK(gap(values, to_matrix(tumours().expected["tree_shap"]["values"])) < 1e-12);
}

TEST_CASE("Many threads can explain batches at once, while the kept plans come and go", "[shap][threads]") {
  const limpid::TreeEnsemble model = random_ensemble(1);
  const Matrix data = awkward_rows(131, 5, 1);
  const List<Index> sizes{2, 130, 7, 131};  // The two large ones displace each other's plans.
  List<Matrix> expected;
  for (const Index rows : sizes) {
    const TreeShap fresh(model);
    expected.push_back(fresh.explain(data.topRows(rows)).values);
  }
  const TreeShap explainer(model);
  std::atomic<Index> wrong = 0;
  const auto serve = [&](Index call, Index) {
    const Index size = call % sizes.size();
    if (!same(explainer.explain(data.topRows(sizes[size])).values, expected[size])) ++wrong;
  };
  limpid::detail::parallel_for(400, {.threads = 4}, serve, 1);
  CHECK(wrong == 0);
}

#ifdef LIMPID_TEST_FORK
TEST_CASE("A child that is forked while other threads explain can explain", "[shap][fork]") {
  constexpr unsigned patience_seconds = 60;
  constexpr int busy_threads = 3;
  // With a stump, the threads spend much of their time on what they share. With the larger model, the first forks come
  // while they prepare its tables.
  const bool is_stump = GENERATE(true, false);
  const limpid::TreeEnsemble model = is_stump ? chain_tree(1, 5) : random_ensemble(1, {.depth = 6, .trees = 40});
  const Matrix data = awkward_rows(129, 5, 1);  // Fewer rows could share the plan of single rows.
  const Matrix of_row = TreeShap(model).explain(data.row(0)).values;
  const Matrix of_batch = TreeShap(model).explain(data).values;

  std::optional<TreeShap> explainer(model);
  const auto row_is_right = [&] {
    std::array<double, 5> values{};
    explainer->explain_row(data.row(0), values);
    return std::equal(values.begin(), values.end(), of_row.data());
  };
  const auto batch_is_right = [&] { return same(explainer->explain(data).values, of_batch); };
  std::atomic<bool> stop = false;
  List<std::thread> threads;
  for (int i = 0; i < busy_threads; ++i) {
    threads.emplace_back([&, i] {
      while (!stop) static_cast<void>(i == 0 ? batch_is_right() : row_is_right());
    });
  }
  int status = 0;
  for (int forks = is_stump ? 200 : 5; forks > 0 && status == 0; --forks) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(patience_seconds);  // A child that hangs is ended by the signal.
      const bool is_right = row_is_right() && batch_is_right();
      explainer.reset();  // This must not trip over what the vanished threads had borrowed.
      _exit(is_right ? 0 : 1);
    }
    if (child < 0 || waitpid(child, &status, 0) != child) status = -1;
  }
  stop = true;
  for (std::thread& thread : threads) thread.join();
  CHECK(status == 0);
}
#endif

TEST_CASE("Interactions are symmetric, sum to the values, and can be chosen", "[shap]") {
  const TreeShap explainer(random_ensemble(3, {.outputs = 2}));
  const Matrix data = awkward_rows(40, 5, 3);
  const limpid::ShapInteractions all = explainer.interactions(data);
  const Matrix cells = all.matrix(7, 1);
  CHECK(same(cells, cells.transpose()));
  CHECK(gap(cells.colwise().sum(), explainer.explain(data).values.row(7).tail(5)) < 1e-13);

  const limpid::ShapInteractions chosen = explainer.interactions(data, {.pairs = {{3, 1}, {0, 4}}});
  CHECK(chosen.pair_values.cols() == 4);
  for (Index row = 0; row < 40; ++row) CHECK_THAT(chosen(row, 1, 3, 1), WithinAbs(all(row, 1, 3, 1), 1e-13));
  CHECK_THROWS_WITH(chosen(0, 0, 1), says("not among those chosen"));
}

TEST_CASE("A single player has interactions without any pair", "[shap]") {
  const limpid::TreeEnsemble model = chain_tree(3, 1);
  const Matrix data{{1}, {-1}};
  const limpid::ShapInteractions result = TreeShap(model).interactions(data);
  CHECK(result.pair_values.cols() == 0);
  CHECK(gap(totals(result.shap), model.predict(data)) < 1e-15);
}

TEST_CASE("On the prediction scale the values add up to the prediction", "[shap]") {
  using limpid::LinkKind;
  const LinkKind kind = GENERATE(LinkKind::sigmoid, LinkKind::softmax, LinkKind::exp, LinkKind::signed_square,
                                 LinkKind::mean_and_variance);
  const limpid::TreeEnsemble model =
      with_link(random_ensemble(6, {.outputs = kind == LinkKind::mean_and_variance ? 2 : 3}), {kind, 0.7});
  const Matrix data = awkward_rows(50, 5, 1);
  const limpid::ShapValues shap = TreeShap(model, data.topRows(1), {.scale = limpid::Scale::prediction}).explain(data);
  CHECK(shap.about.scale == limpid::Scale::prediction);
  CHECK(gap(totals(shap), model.predict(data)) < 1e-11);
  CHECK(TreeShap(model).explain(data).about.scale == limpid::Scale::margin);
  if (kind == LinkKind::softmax) {
    CHECK(gap(shap.values.leftCols(5) + shap.values.middleCols(5, 5), -shap.values.rightCols(5)) < 1e-14);
  }
}

TEST_CASE("A tree 100,000 levels deep is saved, loaded, predicted and explained", "[shap]") {
  const limpid::TreeEnsemble model =
      limpid::load_model_from_memory(limpid::save_model_to_memory(chain_tree(100'000, 3)));
  const Matrix data{{1, 1, 1}, {1, -1, 1}};
  CHECK(same(model.predict(data), Matrix{{1}, {1}}));
  CHECK(gap(totals(TreeShap(model).explain(data)), model.predict(data)) < 1e-9);
}

TEST_CASE("TreeShap names what it cannot do", "[shap]") {
  const limpid::TreeEnsemble model = random_ensemble(1);
  CHECK_THROWS_WITH(TreeShap(model).explain(Matrix(1, 4)), says("4 columns but the model has 5"));
  CHECK_THROWS_WITH(TreeShap(model).explain(Matrix(0, 5)), says("empty"));
  CHECK_THROWS_WITH(TreeShap(model, Matrix(2, 4)), says("the background has 4 columns"));
  CHECK_THROWS_WITH(TreeShap(model, Matrix::Zero(2, 5).eval(), {.weights = {1, -1}}), says("a weight is -1"));
  CHECK_THROWS_WITH(TreeShap(model, {.weights = {1, 2}}), says("`weights` does not apply without a background"));
  CHECK_THROWS_WITH(TreeShap(with_link(model, {limpid::LinkKind::step}), {.scale = limpid::Scale::prediction}),
                    says("use Scale::margin"));
  CHECK_THROWS_WITH(TreeShap(chain_tree(2001, 2001)).explain(Matrix::Zero(1, 2001).eval()),
                    says("above the limit of 2000"));
  CHECK_THROWS_WITH(TreeShap(model).explain(Matrix::Zero(1, 5).eval())(0, 5), says("feature 5 is out of range"));
}

TEST_CASE("Every explainer routes a value beside a threshold as prediction does", "[shap]") {
  const limpid::Tree tree{.nodes = {{0, -1, 0.3, 1, 2}, {}, {}}, .values = {0, -1, 1}, .covers = {2, 1, 1}};
  const limpid::TreeEnsemble model({.features = 1, .trees = {tree}});
  const Matrix both{{0.3}, {0.300000005}};
  const Index copies = GENERATE(1, 500);
  const Matrix data = both.replicate(copies, 1);
  for (const TreeShap& explainer : {TreeShap(model), TreeShap(model, both)}) {
    CHECK(gap(explainer.explain(data).values, Matrix{{-1}, {1}}.replicate(copies, 1)) < 1e-15);
    CHECK(gap(explainer.explain(data.row(1)).values, Matrix{{1}}) < 1e-15);
  }
}

TEST_CASE("A split that no training row reached is divided evenly", "[shap]") {
  const limpid::Tree tree{.nodes = {{0, -1, 0.5, 1, 2}, {}, {1, -1, 0.5, 3, 4}, {}, {}},
                          .values = {0, 0, 0, 0, 8},
                          .covers = {5, 5, 0, 0, 0}};
  const limpid::TreeEnsemble model({.features = 2, .trees = {tree}});
  CHECK(gap(TreeShap(model).explain(Vector{{1, 1}}).values, Matrix{{6, 2}}) < 1e-15);
}

TEST_CASE("Covers that are hessians set the path-dependent base, and results name their game and scale", "[shap]") {
  // Two rows, with hessians of 0.25 and 0.05.
  const limpid::Tree tree{.nodes = {{0, -1, 0.5, 1, 2}, {}, {}}, .values = {0, 0, 3}, .covers = {0.3, 0.25, 0.05}};
  const auto link = GENERATE(limpid::LinkKind::sigmoid, limpid::LinkKind::exp);
  const limpid::TreeEnsemble model({.features = 1, .trees = {tree}, .link = {link}});
  const Matrix rows{{0}, {1}};
  const limpid::ShapValues shap = TreeShap(model).explain(rows);
  CHECK(gap(shap.values, Matrix{{-0.5}, {2.5}}) < 1e-15);
  CHECK(shap.about.scale == limpid::Scale::margin);
  CHECK(shap.about.settings[0].text == "path-dependent");
  CHECK(TreeShap(model, rows).base_value() == 1.5);
}

TEST_CASE("A set of many categories works in values and interactions", "[shap]") {
  List<std::int32_t> even;
  for (std::int32_t code = 0; code < 200; code += 2) even.push_back(code);
  const limpid::Tree tree{.nodes = {{0, 0, 0, 1, 2}, {1, -1, 0.5, 3, 4}, {}, {}, {}},
                          .values = {0, 0, 0, 0, 4},
                          .covers = {4, 2, 2, 1, 1},
                          .category_sets = {limpid::CategorySet(even)}};
  const limpid::TreeEnsemble model({.features = 2, .trees = {tree}});
  const Matrix data =
      Matrix::NullaryExpr(200, 2, [](Index row, Index j) { return static_cast<double>(j == 0 ? row : 1); });
  const limpid::ShapInteractions result = TreeShap(model).interactions(data);
  for (Index row = 0; row < 200; ++row) {
    REQUIRE(gap(result.matrix(row), row % 2 == 0 ? Matrix{{1, 0.5}, {0.5, 1}} : Matrix{{-1, -0.5}, {-0.5, 1}}) < 1e-15);
  }
}

TEST_CASE("Small batches that share a plan give what a fresh explainer gives", "[shap]") {
  const limpid::TreeEnsemble model = random_ensemble(1, {.trees = 10});
  const Matrix data = awkward_rows(130, 5, 1);
  const TreeShap kept(model, data.bottomRows(9));
  for (const Index rows : {7, 130, 2, 3, 128, 33, 9, 129, 8}) {
    const limpid::ShapValues shap = kept.explain(data.topRows(rows));
    CHECK(gap(totals(shap), model.predict(data.topRows(rows))) < 1e-12);
    const TreeShap fresh(model, data.bottomRows(9));
    CHECK(same(shap.values, fresh.explain(data.topRows(rows)).values));
  }
}

TEST_CASE("An only call has the same bits from every entry point, and leaves later calls as they were", "[shap]") {
  const limpid::TreeEnsemble model = random_ensemble(1, {.trees = 10});
  const Matrix data = awkward_rows(130, 5, 1);
  const TreeShap kept(model);
  for (const Index rows : {1, 2, 8, 9, 33, 128, 129}) {
    CAPTURE(rows);
    const Matrix some = data.topRows(rows);
    const Matrix usual = kept.explain(some).values;
    const Matrix only = kept.explain(some, {.is_only_call = true}).values;
    CHECK(gap(only, usual) < 1e-12);
    CHECK(same(kept.explain(some).values, usual));
    CHECK(same(kept.explain(some, {.execution = {.threads = 2}, .is_only_call = true}).values, only));
    CHECK(same(limpid::shap_values(model, some).values, only));
    const Matrix& of_temporary = rows == 1 ? usual : only;
    CHECK(same(TreeShap(model).explain(some).values, of_temporary));
    TreeShap(model).explain_blocks(
        some, [&](Index, const limpid::ShapValues& block) { CHECK(same(block.values, of_temporary)); });
  }
}
