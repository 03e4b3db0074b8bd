#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <sstream>

#include "support/files.hpp"

namespace acme {

/// A user's own result, in a namespace of its own.
struct Drift {
  List<double> shifts{};
  limpid::About about{};
  limpid::Players players{};
};

/// A user's own result by rows, which has neither text nor an `about`.
struct Scores {
  List<double> values{};
  limpid::About about{};
  limpid::Players players{};
};

}  // namespace acme

template <>
struct limpid::ResultTraits<acme::Drift> {
  static constexpr std::string_view type = "drift";
  static Presentation present(const acme::Drift& drift) {
    Sheet sheet{.header = {"feature", "shift"}};
    for (Index j = 0; j < drift.shifts.size(); ++j) sheet.rows.push_back({drift.players[j].name, drift.shifts[j]});
    return {.summary = drift.shifts.empty() ? "Nothing moved." : "", .sheet = sheet};
  }
  static void write_json(JsonWriter& json, const acme::Drift& drift) { json.member("shifts", drift.shifts); }
};

template <>
struct limpid::ResultTraits<acme::Scores> {
  static constexpr std::string_view type = "scores";
  static RowLayout by_row(const acme::Scores& scores, const RowOptions& /*options*/) {
    RowLayout layout{.rows = scores.values.size(), .csv_header = {"row", "score"}};
    layout.write_csv = [&](CsvWriter& csv, Index row, Index number) {
      csv.value(number).value(scores.values[row]).end_line();
    };
    layout.json_lists.push_back(
        {"scores", [&](JsonWriter& json, Index row, Index) { json.value(scores.values[row]); }});
    layout.json_lists.push_back({"numbers", [](JsonWriter& json, Index, Index number) { json.value(number); }});
    layout.json_counts.push_back({"count", scores.values.size()});
    return layout;
  }
};

namespace saving {
namespace {

using limpid::ResultFormat;
using limpid::ResultWriter;
using limpid::ResultWriterOptions;

limpid::Schema names() { return limpid::Schema::named({"age", "debt, total", "rate"}); }

acme::Drift drift_of(List<double> shifts) {
  return {std::move(shifts), {.method = "Drift", .settings = {{"days", 30}}}, limpid::Players::grouped(names(), 3)};
}

double chance(limpid::Row x) { return 1 / (1 + std::exp(-2 * x[0] - x[1] * x[2])); }

std::array<double, 3> chances(limpid::Row x) { return {1 - chance(x), 0.7 * chance(x), 0.3 * chance(x)}; }

limpid::ModelRef two_classes() {
  return limpid::described(
      chance, {.schema = names(), .classes = {"repaid", "defaulted"}, .unit = limpid::OutputUnit::probability});
}

limpid::ModelRef three_classes() {
  return limpid::described(
      chances, {.schema = names(), .classes = {"low", "middle", "high"}, .unit = limpid::OutputUnit::probability});
}

template <class R>
std::string printed(const R& result) {
  std::ostringstream out;
  out << result;
  return out.str();
}

template <class R>
nlohmann::json saved(const R& result) {
  return nlohmann::json::parse(limpid::to_json(result));
}

/// Returns the document that `fill` makes with a writer.
std::string streamed(const ResultWriterOptions& options, const std::function<void(ResultWriter&)>& fill) {
  std::ostringstream out;
  ResultWriter writer(out, options);
  fill(writer);
  writer.finish();
  return out.str();
}

/// Returns some rows of `whole`, as if a call of their own had asked the model about one row for each.
limpid::ShapValues block_of(limpid::ShapValues whole, Index first, Index count) {
  whole.values = whole.values.middleRows(first, count).eval();
  whole.standard_errors = whole.standard_errors.middleRows(first, count).eval();
  whole.about.model_rows = count;
  whole.clipped = count;
  return whole;
}

}  // namespace

TEST_CASE("A user's own result prints and saves through ResultTraits", "[report]") {
  const acme::Drift drift = drift_of({0.123456, -2, missing});
  CHECK(printed(drift) ==
        "Drift (scale: prediction; days: 30)\n"
        "  feature       shift\n"
        "  age          0.1235\n"
        "  debt, total      -2\n"
        "  rate\n");
  CHECK(limpid::to_text(drift) == printed(drift));
  CHECK(limpid::to_csv(drift) == "feature,shift\nage,0.123456\n\"debt, total\",-2\nrate,\n");
  CHECK(limpid::to_json(drift) == R"({"format":"limpid-result","version":1,"type":"drift","method":"Drift",)"
                                  R"("scale":"prediction","settings":{"days":30},"model_rows":0,)"
                                  R"("shifts":[0.123456,-2,null]})");
  STATIC_REQUIRE(limpid::SavableResult<limpid::ResultList<acme::Drift>>);
}

TEST_CASE("A list of a user's results prints, saves and streams alike", "[report]") {
  limpid::ResultList<acme::Drift> list;
  for (const List<double>& shifts : {List<double>{1, 2}, {}, {3}}) list.push_back(drift_of(shifts));
  CHECK(limpid::to_csv(list) ==
        "entry,feature,shift,summary\n0,age,1,\n0,\"debt, total\",2,\n1,,,Nothing moved.\n2,age,3,\n");
  CHECK(printed(list) ==
        "entry 0: " + printed(list[0]) + "\nentry 1: " + printed(list[1]) + "\nentry 2: " + printed(list[2]));
  const nlohmann::json json = saved(list);
  CHECK(json["type"] == "drift");
  CHECK(json["results"][2]["entry"] == 2);
  CHECK(json["results"][2]["shifts"][0] == 3);

  const auto one_by_one = [&](ResultWriter& writer) {
    writer.add(limpid::ResultList<acme::Drift>{});
    for (const acme::Drift& entry : list) writer.add(entry);
  };
  CHECK(streamed({}, one_by_one) == printed(list));
  CHECK(streamed({.format = ResultFormat::csv}, one_by_one) == limpid::to_csv(list));
  CHECK(streamed({.format = ResultFormat::json}, one_by_one) == limpid::to_json(list));

  limpid::ResultList<limpid::ResultList<acme::Drift>> nested;
  nested.push_back(list);
  nested.push_back(list);
  CHECK_THAT(limpid::to_csv(nested), says("\n1,2,age,3,\n"));
  CHECK(saved(nested)["results"][1]["results"] == json["results"]);
}

TEST_CASE("A user's result by rows streams in bounded pieces, on any number of threads", "[report][threads]") {
  constexpr Index rows = 30'000;
  acme::Scores whole;
  for (Index row = 0; row < rows; ++row) whole.values.push_back(static_cast<double>(row) / 8);
  const int threads = GENERATE(1, 3);
  const ResultFormat format = GENERATE(ResultFormat::json, ResultFormat::csv);
  std::string document;
  std::size_t largest_piece = 0;
  ResultWriter writer(
      [&](std::string_view piece) {
        document += piece;
        largest_piece = std::max(largest_piece, piece.size());
      },
      {.format = format, .threads = threads});
  for (Index first = 0; first < rows; first += rows / 3) {
    const std::size_t before = document.size();
    writer.add(acme::Scores{{whole.values.begin() + first, whole.values.begin() + first + rows / 3}});
    CHECK(document.size() > before);
  }
  writer.finish();
  CHECK(largest_piece <= 65'536);
  const bool is_the_same = document == (format == ResultFormat::json ? limpid::to_json(whole) : limpid::to_csv(whole));
  CHECK(is_the_same);
  if (format == ResultFormat::json) {
    const nlohmann::json json = nlohmann::json::parse(document);
    CHECK(json["scores"][rows - 4] == 3749.5);
    CHECK(json["numbers"][rows - 1] == rows - 1);
    CHECK(json["count"] == rows);
    CHECK_FALSE(json.contains("method"));
  }
}

TEST_CASE("SHAP values streamed in blocks make the document of the whole", "[report]") {
  const Matrix data = normal_rows(7, 3);
  const limpid::ShapValues whole = [&] {
    limpid::ShapValues shap = limpid::exact_shap(three_classes(), data, data);
    shap.standard_errors = shap.values.cwiseAbs() / 100;
    return block_of(shap, 0, 7);
  }();
  const auto in_blocks = [&](ResultWriter& writer) {
    writer.add(block_of(whole, 0, 2), data.topRows(2));
    writer.add(block_of(whole, 2, 0));
    writer.add(block_of(whole, 2, 5), data.bottomRows(5));
  };
  CHECK(streamed({.format = ResultFormat::json}, in_blocks) == limpid::to_json(whole));
  CHECK(streamed({.format = ResultFormat::csv}, in_blocks) == limpid::to_csv(whole));
  const std::string text = streamed({.top = 1}, in_blocks);
  CHECK(text == streamed({.top = 1}, [&](ResultWriter& writer) { writer.add(whole, data); }));
  CHECK_THAT(text, says("\nrow 6, output 2 (high)\n" + limpid::contribution_table(whole, 6, data, {}, 1, 2)));

  const auto add_source = [](limpid::JsonWriter& json) { json.member("source", "test"); };
  const std::string lines =
      streamed({.format = ResultFormat::json, .line_per_row = true, .more_keys = add_source}, in_blocks);
  nlohmann::json expected = saved(whole);
  expected["source"] = "test";
  CHECK(nlohmann::json::parse(lines) == expected);
  CHECK(std::count(lines.begin(), lines.end(), '\n') == 7 + 7 + 2);
  CHECK(same(to_matrix(expected["standard_errors"]), whole.standard_errors));
}

TEST_CASE("Interactions stream too, under the numbers of a shard's rows", "[report]") {
  const Matrix data = normal_rows(4, 3);
  const auto row_by_row = [&](ResultWriter& writer) {
    writer.number_from(100);
    for (Index row = 0; row < 4; ++row) writer.add(limpid::exact_interactions(chance, data.row(row), data));
  };
  const nlohmann::json json = nlohmann::json::parse(streamed({.format = ResultFormat::json}, row_by_row));
  const nlohmann::json whole = saved(limpid::exact_interactions(chance, data, data));
  CHECK(json["values"] == whole["values"]);
  CHECK(json["interactions"] == whole["interactions"]);
  CHECK_THAT(streamed({.format = ResultFormat::csv}, row_by_row), says("\n103,0,f1,f2,"));
}

TEST_CASE("The writer refuses what would not make one document", "[report]") {
  const Matrix data = normal_rows(4, 3);
  const limpid::ShapValues shap = limpid::exact_shap(chance, data, data);
  const auto then = [&](ResultFormat format, const auto& next) {
    return streamed({.format = format}, [&](ResultWriter& writer) {
      writer.add(shap);
      writer.add(next);
    });
  };
  CHECK_THROWS_WITH(then(ResultFormat::text, drift_of({1})), says("a block of type drift follows shap"));
  CHECK_THROWS_WITH(then(ResultFormat::csv, limpid::kernel_shap(chance, data, data)), says("but the first from"));
  CHECK_THROWS_WITH(then(ResultFormat::csv, limpid::exact_shap(chance, data, data, {.schema = names()})),
                    says("such as the features"));
  const limpid::ShapValues other_base = limpid::exact_shap(chance, data, data.topRows(2));
  CHECK_THROWS_WITH(then(ResultFormat::json, other_base), says("the base values"));
  CHECK_NOTHROW(then(ResultFormat::csv, other_base));  // Each line has its own.

  const auto add_shap = [&](ResultWriter& writer) { writer.add(shap); };
  const auto add_drift = [](ResultWriter& writer) { writer.add(drift_of({1})); };
  CHECK_THROWS_WITH(streamed({.format = ResultFormat::csv, .top = 3}, add_shap), says("`top` does not apply"));
  CHECK_THROWS_WITH(streamed({.top = 3}, add_drift), says("`top` does not apply"));
  CHECK_THROWS_WITH(streamed({.entry_name = "row"}, add_shap), says("`entry_name` does not apply"));
  CHECK_THROWS_WITH(streamed({.line_per_row = true}, add_shap), says("`line_per_row` does not apply"));
  CHECK_THROWS_WITH(streamed({}, [](ResultWriter&) {}), says("nothing was added"));
  CHECK_THROWS_WITH(streamed({}, [&](ResultWriter& writer) { writer.add(shap, data.topRows(1)); }), says("has 1 rows"));
  CHECK_THROWS_WITH(streamed({}, [](ResultWriter& writer) { writer.add(acme::Scores{{1}}); }), says("has no text"));
  CHECK(streamed({.format = ResultFormat::json}, [](ResultWriter& writer) { writer.add(acme::Scores{}); }) ==
        limpid::to_json(acme::Scores{}));

  std::ostringstream out;
  ResultWriter finished(out);
  finished.add(shap);
  finished.finish();
  CHECK_THROWS_WITH(finished.add(shap), says("is finished"));
  ResultWriter broken(out);
  out.setstate(std::ios::badbit);
  CHECK_THROWS_AS(broken.add(shap), limpid::FileError);
  CHECK_THROWS_WITH(broken.finish(), says("an earlier call failed"));
}

TEST_CASE("The lists that the methods return print and save", "[report]") {
  const Matrix data = normal_rows(50, 3);
  const auto curves = limpid::partial_dependence_of_all(two_classes(), data, {.grid = {.points = 3}});
  CHECK_THAT(printed(curves), says("\nentry 1: " + printed(curves[1])));
  CHECK_THAT(limpid::to_csv(curves), says("entry,feature,at,average,summary\n0,age,"));
  CHECK_THAT(limpid::to_csv(curves), says("\n1,\"debt, total\","));
  const nlohmann::json json = saved(curves);
  CHECK(json["method"] == curves.about.method);
  CHECK(json["results"][2]["feature"] == "rate");
  CHECK(same(to_matrix(json["results"][2]["values"]).transpose(), curves[2].average));

  const auto answers = limpid::counterfactuals(two_classes(), data.row(0), data, 2);
  REQUIRE_FALSE(answers.empty());
  CHECK_THAT(printed(answers), says(answers[0].sentence()));
  CHECK_THAT(limpid::to_csv(answers), says("entry,feature,from,to,summary\n0,"));
  CHECK(saved(answers)["results"][0]["sentence"] == answers[0].sentence());

  limpid::ResultList<limpid::Surface> surfaces;
  surfaces.push_back(limpid::pair_ale(two_classes(), data, {0, 2}, {.bins = 1}));
  surfaces.push_back(limpid::pair_ale(two_classes(), data, {2, 0}, {.bins = 1}));
  CHECK_THAT(limpid::to_csv(surfaces), says("entry,first,first at,second,second at,value,summary\n0,age,"));
  surfaces.push_back(limpid::pair_ale(three_classes(), data, {2, 0}, {.bins = 1}));
  CHECK_THROWS_WITH(limpid::to_csv(surfaces), says("entry 2 has other columns"));
}

TEST_CASE("Results that no model went into print, and save how they were made", "[report]") {
  const Matrix data = normal_rows(50, 3);
  const limpid::Correlations correlations = limpid::correlations(data, {.schema = names()});
  CHECK_THAT(printed(correlations), says("Pearson correlation\n") && says("debt, total"));
  CHECK(saved(correlations)["method"] == "Pearson correlation");
  const auto stability = limpid::stability([](std::uint64_t) { return List<double>{1, 0, 3}; }, 2, 1, names());
  CHECK(limpid::to_csv(stability) == "feature,share of runs,mean,sd\nrate,1,3,0\n");
  CHECK(saved(stability)["settings"]["runs"] == 2);
  const limpid::Agreement agreement = limpid::agreement({1, 2, 3}, {1, 2, -3}, 2);
  CHECK_THAT(limpid::to_csv(agreement), says("overlap,1\nsame sign,0.5\n"));
  CHECK(saved(agreement)["method"] == "Agreement");
}

TEST_CASE("Text and JSON name the class and the unit that a model describes", "[report]") {
  const Matrix data = normal_rows(50, 3);
  const limpid::ShapValues shap = limpid::exact_shap(two_classes(), data.row(0), data);
  CHECK_THAT(printed(shap), says("(scale: prediction; explains: probability of defaulted;"));
  CHECK_THAT(limpid::contribution_table(shap, 0), says("= probability of defaulted"));
  CHECK(saved(shap)["meaning"] == nlohmann::json::parse(R"({"task": "binary", "unit": "probability",
      "classes": ["repaid", "defaulted"], "class": "defaulted"})"));

  const limpid::ShapValues silent = limpid::exact_shap(chance, data.row(0), data, {.schema = names()});
  CHECK_THAT(printed(silent), !says("explains") && says("= prediction"));
  CHECK_FALSE(saved(silent).contains("meaning"));
  CHECK(limpid::to_csv(silent) == limpid::to_csv(shap));

  const auto on_logit_scale = [&](const auto& model) {
    return limpid::exact_shap(model, data.row(0), data, {.scale = limpid::Scale::logit});
  };
  CHECK_THAT(printed(on_logit_scale(two_classes())), says("= log-odds of defaulted"));
  CHECK_THAT(printed(on_logit_scale(chance)), !says("explains") && says("= logit"));
  CHECK(saved(on_logit_scale(chance))["meaning"]["unit"] == "log_odds");

  const Vector safe{{-3, 0, 0}};
  const limpid::Anchor kept = limpid::anchor(two_classes(), safe, data, {.precision = 0.8, .budget = 3000});
  CHECK_THAT(printed(kept), says("keeps class repaid"));
  CHECK(saved(kept)["class_label"] == "repaid");
  const auto amount = limpid::described([](limpid::Row x) { return x[0]; }, {.task = limpid::Task::regression});
  const limpid::Anchor low = limpid::anchor(amount, safe, data, {.cutoff = 2, .precision = 0.8, .budget = 3000});
  CHECK_THAT(printed(low), says("the output at or below 2"));
}

TEST_CASE("Of several classes, a result names the one that it is about", "[report]") {
  const Matrix data = normal_rows(50, 3);
  const limpid::ModelRef model = three_classes();
  const auto curve = limpid::ale(model, data, "age", {.bins = 2});
  CHECK_THAT(printed(curve), says("explains: probability;") && says("effect 1 (middle)"));
  CHECK_THAT(limpid::to_csv(curve), says("age,effect 0,effect 1,effect 2\n"));
  CHECK_FALSE(saved(curve)["meaning"].contains("class"));

  const auto check_names = [](const auto& result, const std::string& label) {
    CHECK_THAT(printed(result), says("explains: probability of " + label));
    CHECK(saved(result)["meaning"]["class"] == label);
  };
  const Vector safe{{-3, 0, 0}};
  check_names(limpid::lime(model, safe, data, {.samples = 100, .output = 2}), "high");
  check_names(limpid::reasons(limpid::exact_shap(model, safe, data), 0, safe, {.output = 1}), "middle");
  check_names(limpid::counterfactual(model, safe, data, {.target_class = 1}), "middle");
  const Vector labels = (data.col(0).array() > 0).cast<double>() * 2;
  check_names(limpid::permutation_importance(model, data, labels, {.output = 2}), "high");
  const auto at_cutoff = limpid::quality(model, data, labels, {.cutoff = 0.25, .output = 2});
  check_names(at_cutoff, "high");
  CHECK_THAT(printed(at_cutoff), says("Accuracy is at the cutoff 0.25."));
  CHECK(saved(at_cutoff)["cutoff"] == 0.25);
  CHECK(saved(at_cutoff)["metrics"]["auc"] == at_cutoff["auc"]);
  CHECK(saved(limpid::quality(model, data, labels))["cutoff"].is_null());

  // With a cutoff on one output, the anchor's class 0 is "below the cutoff", and not the first class.
  const auto below = limpid::anchor(model, safe, data, {.precision = 0.8, .output = 2, .budget = 3000});
  check_names(below, "high");
  CHECK(saved(below)["class_label"] == "not high");
}

TEST_CASE("The JSON and CSV writers keep texts as texts and numbers exact", "[report]") {
  std::string json;
  limpid::JsonWriter(json)
      .open('{')
      .member("a\"\n", std::array{0.1, missing, -limpid::infinity})
      .member("bytes", "x\xff")
      .member("yes", true)
      .close('}');
  CHECK(json == "{\"a\\\"\\n\":[0.1,null,\"-inf\"],\"bytes\":\"x\xEF\xBF\xBD\",\"yes\":true}");

  std::string csv;
  limpid::CsvWriter(csv).value("=1+1").value("-2").value("a\"b").value(missing).value(true).value(1e5).end_line();
  limpid::CsvWriter(csv).numbered(7).value(limpid::Cell(1e5)).end_line().value(limpid::Cell(0.25, "25%")).end_line();
  CHECK(csv == "\"'=1+1\",-2,\"a\"\"b\",,1,1e+05\n7,100000\n7,0.25\n");
}

TEST_CASE("A stage of an execution reports its share of the progress, and outlives the whole", "[report]") {
  List<double> seen;
  const limpid::Execution part =
      limpid::Execution{.threads = 3, .progress = [&](double done) { seen.push_back(done); }, .first_row = 5}.stage(
          0.25, 0.75);
  part.progress(0.5);
  part.progress(1);
  CHECK(seen == List<double>{0.5, 0.75});
  CHECK(part.threads == 3);
  CHECK(part.first_row == 5);
  CHECK_FALSE(limpid::Execution{}.stage(0, 1).progress);
}

}  // namespace saving

TEST_CASE("A row of numbers is written as its numbers are one by one", "[report]") {
  const List<double> numbers =
      GENERATE(List<double>(), List<double>(3, -2.2250738585072014e-308), List<double>({0.1, -0.0, 1e22, 5}),
               List<double>({1, missing, limpid::infinity}));
  const auto written = [](const auto& items) {
    std::string text;
    limpid::CsvWriter(text).numbered(7).values(items).value("a").values(items).end_line();
    limpid::JsonWriter(text).open('[').value(items).value(items).close(']');
    return text;
  };
  CHECK(written(Row(numbers)) == written(numbers));
}
