#include <limpid/core/random.hpp>
#include <limpid/detail/counters/recovery.hpp>
#include <limpid/detail/formats/catboost.hpp>
#include <limpid/detail/formats/pipeline_format.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <set>

#include "support/files.hpp"

// tests/data/make_catboost.py trains the models, and records CatBoost's own answers.
namespace {

namespace counters = limpid::detail::counters;

std::filesystem::path catboost_file(const std::string& name) { return source_file("tests/data/catboost") / name; }

template <class Model>
limpid::Table catboost_rows(const Model& model) {
  return limpid::read_csv(catboost_file("rows.csv"), model);
}

/// Folds the elements as CatBoost does.
counters::Key folded_key(const List<std::int64_t>& elements) {
  constexpr counters::Key multiplier = 0x4906ba494954cb65;
  counters::Key key = 0;
  for (const std::int64_t element : elements)
    key = multiplier * (key + multiplier * static_cast<counters::Key>(element));
  return key;
}

/// Random labels for a few columns, and the tables that training on all their combinations would leave.
struct RandomLabels {
  explicit RandomLabels(const List<Index>& counts) {
    limpid::Random random(1, "hashes");
    for (const Index count : counts) {
      hashes.emplace_back();
      for (Index i = 0; i < count; ++i)
        hashes.back().push_back(static_cast<counters::Hash>(random.below(Index{1} << 32)));
    }
  }

  void add_table(const std::vector<std::int32_t>& columns, bool has_test = false) {
    List<List<std::int64_t>> tuples(1);
    const auto extend = [&](const List<counters::Hash>& values) {
      for (const List<std::int64_t>& start : std::exchange(tuples, {})) {
        for (const counters::Hash value : values) {
          tuples.push_back(start);
          tuples.back().push_back(value);
        }
      }
    };
    counters::Table& table = tables.emplace_back();
    table.projection.columns = columns;
    for (const std::int32_t column : columns) extend(hashes[column]);
    if (has_test) {
      table.projection.float_tests.push_back({.column = 9});
      extend({0, 1});
    }
    for (const List<std::int64_t>& tuple : tuples) table.keys.push_back(folded_key(tuple));
  }

  /// Requires every hash to be found, and returns how many others were.
  [[nodiscard]] Index false_hashes(const counters::HashRecovery<>& recovery) const {
    CHECK(recovery.unsolved().empty());
    Index others = 0;
    for (std::int32_t column = 0; column < hashes.size(); ++column) {
      const List<counters::Hash> found = recovery.hashes(column);
      for (const counters::Hash hash : hashes[column]) CHECK(std::count(found.begin(), found.end(), hash) == 1);
      others += found.size() - hashes[column].size();
    }
    return others;
  }

  List<List<counters::Hash>> hashes;
  List<counters::Table> tables;
};

}  // namespace

TEST_CASE("CatBoost models with categories give CatBoost's margins and SHAP values", "[io]") {
  const std::string file = GENERATE("combinations.cbm", "combinations.json", "single-columns.cbm", "depthwise.cbm",
                                    "depthwise.json", "lossguide.cbm", "counter-types.cbm", "pruned-tables.cbm",
                                    "two-cuts.cbm", "two-targets.cbm", "target-border.cbm");
  CAPTURE(file);
  const nlohmann::json expected = read_json(catboost_file("expected.json"))[file.substr(0, file.find('.'))];
  const limpid::Pipeline model = limpid::load_pipeline(catboost_file(file));
  const Matrix rows = catboost_rows(model).data;
  const Matrix margins = model.margin().predict(rows);
  CHECK(gap(margins, to_matrix(expected["raw"])) < 1e-12);
  CHECK(same(model.predict(rows.replicate(12, 1).eval()).bottomRows(rows.rows()), model.predict(rows)));
  CHECK(same(model.predict(rows.row(5)), model.predict(rows).row(5)));
  if (!expected["shap"].is_null()) {
    CHECK(gap(limpid::TreeShap(model).explain(rows.topRows(8)).values, to_matrix(expected["shap"])) < 1e-12);
  }
  const limpid::ShapValues against = limpid::TreeShap(model, rows.bottomRows(4)).explain(rows);
  for (Index r = 0; r < rows.rows(); ++r) CHECK(std::abs(against.total(r, 0) - margins(r, 0)) < 1e-12);
}

TEST_CASE("Counters of single columns fold into plain trees, whose SHAP values are those of the columns", "[io]") {
  const limpid::TreeEnsemble model = limpid::load_model(catboost_file("single-columns.cbm"));
  CHECK(model.meaning().classes == List<std::string>{"late", "paid"});
  const Matrix rows = catboost_rows(model).data;
  const Matrix background = rows.bottomRows(5);
  const auto black_box = [raw = model.margin()](const Matrix& batch) { return raw.predict(batch); };
  CHECK(gap(limpid::TreeShap(model, background).explain(rows.topRows(3)).values,
            limpid::exact_shap(black_box, rows.topRows(3), background).values) < 1e-12);
  CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(model)).parts() == model.parts());
  CHECK_THROWS_WITH(limpid::load_model(catboost_file("combinations.cbm")), says("load_pipeline"));
}

TEST_CASE("CatBoost's labels have the same codes in both formats, and get their words from the table", "[io]") {
  const limpid::Pipeline bare = limpid::load_pipeline(catboost_file("combinations.cbm"));
  const limpid::Pipeline worded = limpid::load_pipeline(catboost_file("combinations.json"));
  const Index job = bare.schema().index("job");
  const Index planet = bare.schema().index("planet");
  REQUIRE(bare.schema()[job].labels.size() == 6);
  CHECK(bare.schema()[job].labels[0].starts_with("(label #"));
  for (const char* const word : {"clerk", "7", "pâtissier"}) {
    CHECK(bare.schema().code(job, word) == static_cast<double>(worded.schema().find_label(job, word)));
  }
  const limpid::Table table = catboost_rows(bare);
  CHECK(table.schema.find_label(job, "pilot") == 6);
  CHECK(table.schema[planet].labels == List<std::string>{"Earth"});  // No tree reads it.
}

TEST_CASE("To a CatBoost model, all values that are no label's code are alike", "[io]") {
  const limpid::Pipeline model = limpid::load_pipeline(catboost_file(GENERATE("combinations.cbm", "depthwise.cbm")));
  Matrix rows = catboost_rows(model).data;
  const Index job = model.schema().index("job");
  rows.col(job).setConstant(model.schema().code(job, "pilot"));
  const Matrix unseen = model.predict(rows);
  for (const double value : {missing, 1000.0, -1.0, 0.5, 1e300}) {
    rows.col(job).setConstant(value);
    CHECK(same(model.predict(rows), unseen));
  }
}

TEST_CASE("To a CatBoost model, a gap is the word that filled the gaps for training", "[io]") {
  const std::string name = GENERATE("filled-singles", "filled-combinations");
  const limpid::Pipeline model = limpid::load_pipeline(catboost_file(name + ".cbm"));
  const Matrix expected = to_matrix(read_json(catboost_file("gaps.json"))[name]);
  Matrix rows = limpid::read_csv(catboost_file("gaps.csv"), model).data;
  CHECK(gap(model.predict(rows), expected) < 1e-12);
  for (const auto& [column, word] : {std::pair("job", "missing"), std::pair("owner", "nan")}) {
    const Index j = model.schema().index(column);
    std::replace(rows.col(j).begin(), rows.col(j).end(), model.schema().code(j, word), missing);
    REQUIRE(rows.col(j).hasNaN());
  }
  CHECK(gap(model.predict(rows), expected) < 1e-12);
}

TEST_CASE("Rounds and a missing value apply to a CatBoost model with combinations", "[io]") {
  const std::filesystem::path file = catboost_file("combinations.cbm");
  const limpid::Pipeline whole = limpid::load_pipeline(file).margin();
  const Matrix rows = catboost_rows(whole.schema()).data;
  const Matrix early = limpid::load_pipeline(file, {.rounds = limpid::Rounds::first(3)}).margin().predict(rows);
  const Matrix late = limpid::load_pipeline(file, {.rounds = limpid::Rounds::range(3, 8)}).margin().predict(rows);
  CHECK(gap(early + late, whole.predict(rows)) < 1e-12);

  Matrix marked = rows;
  Matrix blank = rows;
  marked.col(0).setConstant(999);
  blank.col(0).setConstant(missing);
  CHECK(same(limpid::load_pipeline(file, {.missing_value = 999}).margin().predict(marked), whole.predict(blank)));
  CHECK_THROWS_WITH(limpid::load_pipeline(file, {.missing_value = 0}), says("also the code of a label"));
}

TEST_CASE("The labels of a model with a target border are amounts on either side of it", "[io]") {
  const limpid::TreeEnsemble model = limpid::load_model(catboost_file("target-border.cbm"));
  CHECK(model.meaning().classes == List<std::string>{"at most 1.7", "above 1.7"});
  const limpid::Table table = limpid::read_csv(catboost_file("rows.csv"), model, {.label = "amount"});
  const Matrix predictions = model.predict(table.data);
  double loss = 0;
  for (Index r = 0; r < predictions.rows(); ++r) {
    loss -= std::log(table.labels[r] > 1.7 ? predictions(r, 0) : 1 - predictions(r, 0));
  }
  CHECK(std::abs(limpid::quality(model, table.data, table.labels)["log_loss"] - loss / 24) < 1e-12);
}

TEST_CASE("What CatBoost's files do not hold, or only CatBoost can evaluate, is refused by name", "[io]") {
  for (const char* const name : {"two-cuts.json", "two-targets.json"}) {
    CHECK_THROWS_WITH(limpid::load_pipeline(catboost_file(name)), says("one identifier") && says(".cbm"));
  }
  CHECK_THROWS_WITH(limpid::load_pipeline(catboost_file("embedding.cbm")), says("embedding features: \"place\""));
  const std::string json = read_text(catboost_file("combinations.json"));
  const auto load_with = [&](const std::string& from, const std::string& to) {
    return limpid::load_pipeline_from_memory(replaced(json, from, to));
  };
  CHECK_THROWS_WITH(load_with("\"ctr_data\"", "\"other\""), says("lacks the table"));
  CHECK_THROWS_WITH(load_with("\"hash_stride\":3", "\"hash_stride\":1"), says("0 counts for each key"));
  CHECK_THROWS_WITH(load_with("\"values\":[", "\"values\":[1,"), says("split_index"));
  CHECK_THROWS_WITH(load_with("\"target_border_idx\":0", "\"target_border_idx\":2"), says("about class 2"));
}

TEST_CASE("A .cbm file that is cut off says so, and a damaged one is refused or works", "[io]") {
  const std::string whole = read_text(catboost_file(GENERATE("combinations.cbm", "lossguide.cbm")));
  for (std::size_t size = 4; size < whole.size(); size += 499) {
    CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(whole.substr(0, size)), says("cut off"));
  }
  CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(whole.substr(0, whole.size() - 1)), says("cut off"));
  CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(replaced(whole, "Model_v1", "Model_v2")), says("version"));
  CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(replaced(whole, "static_", "stable_")), says("stable_provider"));

  limpid::Random random(0, "damage");
  Index refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string damaged = whole;
    damaged[static_cast<std::size_t>(random.below(std::ssize(whole)))] = static_cast<char>(random.below(256));
    try {
      const limpid::Pipeline model = limpid::load_pipeline_from_memory(damaged);
      CHECK(model.predict(Matrix::Ones(5, model.features()).eval()).rows() == 5);
    } catch (const limpid::FileError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("A CatBoost column with too many labels to list at each split is encoded, with the same answers", "[io]") {
  namespace formats = limpid::detail::formats;
  const auto with_trees = [](Index count) {
    formats::SavedCatboost<> saved;
    saved.add_category(0, 0, "id");
    counters::Table table;
    table.projection.columns = {0};
    table.type = counters::CounterType::frequency;
    for (std::int64_t hash = 0; hash < 20'000; ++hash) {
      table.keys.push_back(folded_key({hash}));
      table.counts.push_back(static_cast<double>(hash % 2));
    }
    saved.add_counter({.table = saved.add_table(table)}, {0.5F});
    saved.trees = List<limpid::Tree>(count, formats::SavedCatboost<>::symmetric_tree({0}, {0, 1}, {1, 1}));
    saved.biases = {0};
    return formats::as_pipeline(formats::translate_catboost(saved, {}), {});
  };
  const Matrix rows{{0}, {1}, {19'999}, {20'001}};
  for (const Index count : {2, 2000}) {
    const limpid::Pipeline model = with_trees(count);
    CHECK(model.trees().has_value() == (count == 2));
    CHECK(same(model.predict(rows), static_cast<double>(count) * Matrix{{0}, {1}, {1}, {0}}));
  }
}

TEST_CASE("The hashes of a column are recovered from combinations with smaller tables", "[io]") {
  RandomLabels labels({12, 9, 7});
  labels.add_table({0, 1, 2}, true);
  labels.add_table({1, 2}, true);
  labels.add_table({2}, true);
  const counters::HashRecovery<> recovery(labels.tables, {});
  CHECK(labels.false_hashes(recovery) == 0);
  CHECK(recovery.tally().from_tables == 3);
}

TEST_CASE("Without the smaller table, hashes are recovered from the known ones of the other columns", "[io]") {
  RandomLabels labels({12, 9, 7});
  labels.add_table({0});
  labels.add_table({2});
  labels.add_table({0, 1, 2}, true);
  const counters::HashRecovery<> recovery(labels.tables, {});
  CHECK(labels.false_hashes(recovery) == 0);
  CHECK(recovery.tally().from_products == 1);
}

TEST_CASE("Two unknown hashes of a key are recovered together, and three are not", "[io]") {
  RandomLabels labels({12, 9, 3});
  const std::int32_t known = GENERATE(0, 1, 2);
  labels.add_table({0, 1, 2}, GENERATE(false, true));
  CHECK(counters::HashRecovery<>(labels.tables, {}).unsolved().size() == 1);
  labels.add_table({known});
  const counters::HashRecovery<> recovery(labels.tables, {});
  static_cast<void>(labels.false_hashes(recovery));
  CHECK(recovery.tally().from_pairs == 1);
}

TEST_CASE("The solver for two hashes finds every pair", "[io]") {
  limpid::Random random(2, "pairs");
  for (Index distance = 1; distance < 8; ++distance) {
    const counters::Key first = counters::weight_of(0, 9);
    const counters::Key second = counters::weight_of(distance, 9);
    const counters::PairSolver<> solver(first, second);
    for (int trial = 0; trial < 100; ++trial) {
      const auto draw = [&](int bit) {
        const counters::Hash extreme = (trial & bit) != 0 ? INT32_MAX : INT32_MIN;
        return trial < 4 ? extreme : static_cast<counters::Hash>(random.below(Index{1} << 32));
      };
      const counters::Hash x = draw(1);
      const counters::Hash y = draw(2);
      std::set<std::pair<counters::Hash, counters::Hash>> found;
      solver.solve(first * counters::widened(x) + second * counters::widened(y),
                   [&](counters::Hash a, counters::Hash b) { found.emplace(a, b); });
      CHECK(found.contains({x, y}));
    }
  }
}

TEST_CASE("A CatBoost model whose counters would far outgrow its tables is refused", "[io]") {
  namespace counters = limpid::detail::counters;
  using Saved = limpid::detail::formats::SavedCatboost<>;
  const auto translate = [](std::int32_t counter_count) {
    constexpr counters::Hash labels = 3000;
    Saved saved;
    saved.biases = {0.0};
    saved.add_category(0, 0, "shop");
    counters::Table table;
    table.projection.columns = {0};
    table.type = counters::CounterType::frequency;
    table.denominator = labels;
    table.counts.assign(labels, 1.0);
    for (counters::Hash hash = 0; hash < labels; ++hash) {
      table.keys.push_back(counters::weight_of(0, 1) * counters::widened(hash));
    }
    saved.add_table(std::move(table));
    for (std::int32_t c = 0; c < counter_count; ++c) {
      saved.add_counter({.prior_numerator = static_cast<float>(c)}, {0.5F});
      saved.trees.push_back(Saved::symmetric_tree({c}, {0.0, 1.0}, {}));
    }
    return limpid::detail::formats::CatboostTranslator<>(std::move(saved), {}).folds();
  };
  CHECK(translate(10));
  CHECK_THROWS_WITH(translate(2000), says("64 for each count"));
}
