#include <atomic>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/black_box.hpp"
#include "support/files.hpp"

namespace one_call {

using limpid::Direction;
using limpid::FindingKind;
using limpid::ReportOptions;
using limpid::ValidationReport;

constexpr Index small_budget = 150'000;

double price(limpid::Row x) { return 3 * x[0] - 2 * x[1] + x[2] * x[3]; }

limpid::Schema names(const std::function<void(List<limpid::Feature>&)>& change = {}) {
  List<limpid::Feature> features{{"size"}, {"age"}, {"north"}, {"east"}};
  if (change) change(features);
  return limpid::Schema(features);
}

/// The prices, with noise of SD 1.5.
limpid::Values prices(const Matrix& rows, std::uint64_t seed = 9) {
  return limpid::described(price).predict(rows) + 1.5 * normal_rows(rows.rows(), 1, seed);
}

List<FindingKind> kinds_in(const ValidationReport& report) {
  List<FindingKind> kinds;
  const std::string page = report.html();
  for (const limpid::Finding& finding : report.findings()) {
    CHECK_THAT(page, says(" id=\"" + finding.evidence + '"'));
    if (kinds.empty() || kinds.back() != finding.kind) kinds.push_back(finding.kind);
  }
  return kinds;
}

bool finds(const ValidationReport& report, FindingKind kind) {
  const List<FindingKind> kinds = kinds_in(report);
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

TEST_CASE("The report's figures about features have their closed forms", "[report]") {
  const Matrix rows = normal_rows(4000, 4);
  const ValidationReport report = limpid::validation_report(price, rows, prices(rows), {.schema = names()});

  // The mean size of a normal value is sqrt(2 / pi) SDs, and a shuffle adds twice a term's variance to the MSE.
  const double mean_size = std::sqrt(2 / std::numbers::pi);
  CHECK(std::abs(limpid::mean_absolute(*report.shap, "size") / (3 * mean_size) - 1) < 0.08);
  CHECK(std::abs(limpid::mean_absolute(*report.shap, "age") / (2 * mean_size) - 1) < 0.08);
  CHECK(std::abs((*report.importance)["size"].mean / 18 - 1) < 0.05);
  CHECK(std::abs((*report.importance)["age"].mean / 8 - 1) < 0.05);
  const Matrix totals = limpid::described(price).predict(report.explained_rows);
  for (const Index row : {0, 17, 100}) CHECK(std::abs(report.shap->total(row) - totals(row, 0)) < 1e-9);

  REQUIRE(report.effects.size() == 4);
  const limpid::AleCurve& curve = *report.effects[0].ale;
  CHECK(curve.description.name == "size");
  const double rise = curve.effects(curve.edges.size() - 1, 0) - curve.effects(0, 0);
  CHECK(std::abs(rise - 3 * (curve.edges.back() - curve.edges.front())) < 1e-9);

  REQUIRE(report.surfaces.size() == 1);
  CHECK(report.surfaces[0].features == limpid::FeaturePair{2, 3});
  CHECK(report.interactions->of_pair({"north", "east"}) > 0.9);
  CHECK(report.interactions->of_feature("size") < 1e-9);

  const std::string page = report.html();
  const List<double> sizes = limpid::mean_absolute(*report.shap);
  const double share = sizes[0] / (sizes[0] + sizes[1] + sizes[2] + sizes[3]);
  CHECK_THAT(page, says('>' + limpid::format_number(100 * share, 3) + "%</span></td><td>more raises it"));
  CHECK_THAT(page, says("more lowers it"));
  CHECK_THAT(page, says("data-value=\"" + limpid::format_number(report.importance->mean[1], 6) + '"'));
  CHECK_THAT(page, says("<td>north</td><td>east</td>"));
}

TEST_CASE("A sound model has no finding, whatever it is compared with", "[report]") {
  for (const std::uint64_t seed : {1U, 2U, 3U}) {
    const Matrix rows = normal_rows(1500, 4, seed);
    const Matrix later = normal_rows(1200, 4, seed + 10);
    const limpid::Values branch = (normal_rows(1500, 1, seed + 20).array() > 0).cast<double>();
    const auto same_but_for_rounding = [](limpid::Row x) { return price(x) + 1e-9; };
    const ValidationReport report =
        limpid::validation_report(price, rows, prices(rows, seed + 30),
                                  {.by = {{"branch", branch}},
                                   .later = {.data = later, .labels = prices(later, seed + 40)},
                                   .challenger = same_but_for_rounding,
                                   .budget = small_budget,
                                   .schema = names([](auto& features) { features[0].monotone = Direction::rising; })});
    CHECK(kinds_in(report).empty());
    CHECK_THAT(report.html(), says("Nothing stands out") && says("a break of an expected direction; "));
  }
}

TEST_CASE("Each planted fault is a finding that links to its evidence", "[report]") {
  Matrix rows = normal_rows(2000, 4);
  const limpid::Values labels = prices(rows);
  ReportOptions options{.cases = List<Index>(), .budget = small_budget, .schema = names()};
  const auto report_on = [&](const auto& model) { return limpid::validation_report(model, rows, labels, options); };
  using Kinds = List<FindingKind>;

  SECTION("A feature that is the outcome") {
    for (Index row = 0; row < rows.rows(); ++row) rows(row, 3) = 1.01 * labels[row];
    CHECK(finds(report_on(+price), FindingKind::leak));
  }
  SECTION("A model that knows nothing") {
    CHECK(finds(report_on([](limpid::Row x) { return -price(x); }), FindingKind::no_skill));
  }
  SECTION("Predictions that are all too high") {
    CHECK(finds(report_on([](limpid::Row x) { return price(x) + 1; }), FindingKind::miscalibration));
  }
  SECTION("A feature that the model ignores") {
    const ValidationReport report = report_on([](limpid::Row x) { return 3 * x[0] - 2 * x[1] + 1e-12 * x[3]; });
    CHECK(report.unused.empty());
    CHECK(report.idle == List<Index>{2});
    CHECK(report.findings().back().text == "No prediction that was tried changed with north.");
  }
  SECTION("Twins") {
    rows.col(3) = 2 * rows.col(2);
    CHECK(finds(report_on(+price), FindingKind::twins));
  }
  SECTION("A sensitive feature") {
    options.schema = names([](auto& features) { features[1].sensitive = true; });
    const ValidationReport report = report_on(+price);
    CHECK(kinds_in(report) == Kinds{FindingKind::sensitive});
    CHECK_THAT(report.findings()[0].text, says("age is marked sensitive") && says("ranks 2 of 4"));
  }
  SECTION("A direction that is broken") {
    options.schema = names([](auto& features) { features[1].monotone = Direction::rising; });
    const ValidationReport report = report_on(+price);
    CHECK(kinds_in(report) == Kinds{FindingKind::broken_direction});
    const limpid::Monotonicity& verdict = report.directions[0];
    CHECK(verdict.witness(0, 1) < verdict.witness(1, 1));
    CHECK(gap(limpid::described(price).predict(verdict.witness).transpose(), as_row(verdict.predictions)) < 1e-12);
  }
  SECTION("A group that is served badly, and decided otherwise") {
    options.cutoff = 0;
    options.by = {{"old", (rows.col(1).array() > 1).cast<double>()}};
    const ValidationReport report = report_on([](limpid::Row x) { return price(x) - (x[1] > 1 ? 3 : 0); });
    CHECK(finds(report, FindingKind::weak_segment));
    CHECK(finds(report, FindingKind::decision_gap));
  }
  SECTION("Drift") {
    Matrix later = normal_rows(2000, 4, 5);
    later.col(0).array() += 0.8;
    options.later.data = later;
    CHECK(kinds_in(report_on(+price)) == Kinds{FindingKind::drift});
  }
  SECTION("A better challenger") {
    options.challenger = price;
    CHECK(finds(report_on([](limpid::Row x) { return price(x) - 0.9 * x[2] * x[3]; }), FindingKind::challenger));
  }
}

TEST_CASE("Trees get a proof of a direction, also where no row of the table breaks it", "[report]") {
  // The output rises with the first feature, but falls with it where the second exceeds 50.
  const limpid::Tree rising{.nodes = {{.feature = 0, .threshold = 0, .left = 1, .right = 2}, {}, {}},
                            .values = {0, 0, 1}};
  const limpid::Tree far_away{.nodes = {{.feature = 1, .threshold = 50, .left = 1, .right = 2},
                                        {},
                                        {.feature = 0, .threshold = 0, .left = 3, .right = 4},
                                        {},
                                        {}},
                              .values = {0, 0, 0, 5, 0}};
  const Matrix rows = normal_rows(200, 4);
  const ReportOptions options{.schema = names([](auto& features) { features[0].monotone = Direction::rising; })};
  const auto status_of = [&](const auto& model) {
    return limpid::validation_report(model, rows, options).directions.at(0).status;
  };
  const limpid::TreeEnsemble sound({.features = 4, .trees = {rising}});
  const limpid::TreeEnsemble broken({.features = 4, .trees = {rising, far_away}});
  CHECK(status_of(sound) == limpid::ProofStatus::holds);
  CHECK(status_of(broken) == limpid::ProofStatus::fails);
  CHECK(status_of(black_box(broken)) == limpid::ProofStatus::unknown);
  CHECK(limpid::validation_report(sound, rows).unused == List<Index>{1, 2, 3});
  const ValidationReport of_broken = limpid::validation_report(broken, rows);
  CHECK(of_broken.unused == List<Index>{2, 3});
  CHECK(of_broken.idle == List<Index>{1});
}

TEST_CASE("A feature's direction in words follows its curve, however that bends", "[report]") {
  const auto model = [](limpid::Row x) { return std::exp(3 * x[0]) - 50 * (x[1] > 1.5) + 20 * x[2] * x[2]; };
  const std::string page = limpid::validation_report(model, normal_rows(500, 3), {.budget = 400'000}).html();
  const auto remark_on = [&](const char* feature) {
    const std::size_t row = page.find(std::string(">") + feature + "</a>");
    return page.substr(row, page.find("</tr>", row) - row);
  };
  CHECK_THAT(remark_on("f0"), says("more raises it"));
  CHECK_THAT(remark_on("f1"), says("more lowers it"));
  CHECK_THAT(remark_on("f2"), says("goes both ways"));
}

TEST_CASE("The report asks about no more rows than its budget, and says how many", "[report]") {
  Matrix rows = normal_rows(300, 4);
  rows.col(3) = (rows.col(3) * 4).array().round().abs();
  const limpid::Values labels = prices(rows);
  const Matrix later = rows.topRows(100);
  Index calls = 0;
  const auto counted = [&](limpid::Row x) { return ++calls, price(x); };
  const limpid::Schema schema = names([](auto& features) {
    features[0].monotone = limpid::Direction::rising;
    features[3].kind = limpid::Kind::categorical;
  });
  ReportOptions options{.cutoff = 0, .by = {"size"}, .later = {.data = later}, .challenger = counted, .schema = schema};
  for (const Index budget : {700, 1000, 5000, 20'000, 60'000, 200'000, 1'000'000}) {
    CAPTURE(budget);
    calls = 0;
    options.budget = budget;
    const ValidationReport report = limpid::validation_report(counted, rows, labels, options);
    CHECK(calls <= report.model_rows);  // It also counts rows that a method did not need to ask about twice.
    CHECK(report.model_rows <= budget);
    CHECK(report.omissions.empty() == (budget >= 200'000));
    CHECK_THAT(report.html(), says("of a budget of "));
  }
  calls = 0;
  options.budget = 699;
  CHECK_THROWS_WITH(limpid::validation_report(counted, rows, labels, options), says("does not cover the 700"));
  CHECK(calls == 0);
}

TEST_CASE("Fingerprints follow the values, and not how they are stored", "[report]") {
  const Matrix rows = normal_rows(100, 4).cast<float>().cast<double>();
  const limpid::Values labels = prices(rows);
  const ReportOptions quick{.cases = List<Index>(), .budget = 100};
  const auto data_print = [&](const limpid::DataView& table, const limpid::Values& outcomes) {
    return limpid::validation_report(price, table, outcomes, quick).data_fingerprint;
  };
  const std::string print = data_print(rows, labels);
  CHECK(print.size() == 16);
  CHECK(data_print(Eigen::MatrixXf(rows.cast<float>()), labels) == print);
  Matrix nudged = rows;
  nudged(99, 3) = std::nextafter(nudged(99, 3), 10);
  CHECK(data_print(nudged, labels) != print);
  CHECK(data_print(rows, prices(rows, 2)) != print);

  const auto model_print = [&](double threshold, const Matrix& table) {
    const limpid::Tree stump{.nodes = {{.feature = 0, .threshold = threshold, .left = 1, .right = 2}, {}, {}},
                             .values = {0, 0, 1}};
    return limpid::validation_report(limpid::TreeEnsemble({.features = 4, .trees = {stump}}), table, quick)
        .model_fingerprint;
  };
  CHECK(model_print(0, rows) == model_print(0, normal_rows(50, 4, 7)));
  CHECK(model_print(0, rows) != model_print(1e-300, rows));
  const auto dearer = [](limpid::Row x) { return price(x) + 1e-9; };
  CHECK(limpid::validation_report(dearer, rows, quick).model_fingerprint !=
        limpid::validation_report(price, rows, quick).model_fingerprint);
}

TEST_CASE("Threads change nothing on the page, and the work can be followed and cancelled", "[report][threads]") {
  const Matrix rows = normal_rows(300, 4);
  ReportOptions options{.cutoff = 1, .by = {0}, .budget = 60'000, .date = "2027-01-31"};
  const std::string alone = limpid::validation_report(price, rows, prices(rows), options).html();
  CHECK_THAT(alone, says(std::string("2027-01-31 · limpid ") + limpid::version));

  List<double> shares;
  options.execution = {.threads = 3, .progress = [&](double share) { shares.push_back(share); }};
  CHECK((limpid::validation_report(price, rows, prices(rows), options).html() == alone));
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(shares.back() == 1);

  std::atomic<bool> stop = false;
  options.execution = {.progress = [&](double share) { stop = share > 0.5; }, .cancel = &stop};
  CHECK_THROWS_AS(limpid::validation_report(price, rows, options), limpid::Cancelled);
}

TEST_CASE("A rare class and weights count rightly in the report's samples", "[report]") {
  // Only 30 of 60,000 rows have the class, which the first feature alone decides.
  const Matrix rows = normal_rows(60'000, 2);
  std::vector<double> sorted(rows.col(0).begin(), rows.col(0).end());
  std::sort(sorted.begin(), sorted.end());
  const double border = sorted[59'969];
  const limpid::Values labels = (rows.col(0).array() > border).cast<double>();
  const auto risk = [&](limpid::Row x) { return 1 / (1 + std::exp(4 * (border - x[0]))); };
  const ValidationReport rare =
      limpid::validation_report(risk, rows, labels, {.cases = List<Index>(), .budget = 90'000});
  CHECK(std::abs(rare.importance->baseline - 1) < 1e-12);
  CHECK(std::abs(rare.importance->mean[0] - 0.5) < 0.12);

  const limpid::Values weights = (rows.col(1).array() > 0).cast<double>() * 8 + 1;
  const ValidationReport weighted =
      limpid::validation_report(risk, rows, {.weights = weights, .cases = List<Index>(), .budget = 900'000});
  CHECK(std::abs((weighted.explained_rows.col(1).array() > 0).cast<double>().mean() - 0.9) < 0.05);
}

TEST_CASE("The report refuses options that do not fit", "[report]") {
  const Matrix rows = normal_rows(100, 4);
  const auto make = [&](const ReportOptions& options) { return limpid::validation_report(price, rows, options); };
  CHECK_THROWS_WITH(make({.later = {.data = normal_rows(10, 3)}}), says("later data"));
  CHECK_THROWS_WITH(make({.later = {.labels = {1, 2}}}), says("without its `data`"));
  CHECK_THROWS_WITH(make({.cases = List<Index>{100}}), says("row 100"));
  CHECK_THROWS_WITH(make({.cases = List<Index>(), .constraints = {{.feature = 0, .fixed = true}}}),
                    says("without cases"));
  CHECK_THROWS_WITH(make({.background_weights = {1, 2}}), says("without a `background`"));
  CHECK_THROWS_WITH(make({.by = {"nobody"}}), says("nobody"));
  CHECK_THROWS_WITH(make({.budget = -1}), says("budget"));
}

TEST_CASE("Wrong options about the cases are refused as soon as the table is scored", "[report]") {
  const Matrix rows = normal_rows(100, 4);
  Index calls = 0;
  const auto risk = [&](limpid::Row x) { return ++calls, 1 / (1 + std::exp(-price(x))); };
  const auto model =
      limpid::described(std::ref(risk), {.task = limpid::Task::classification, .classes = {"no", "yes"}});
  const auto refusal = [&](ReportOptions options) -> std::string {
    options.by = {"size"};
    options.schema = names();
    calls = 0;
    try {
      static_cast<void>(limpid::validation_report(model, rows, options));
    } catch (const limpid::InvalidArgument& error) {
      CHECK(calls == rows.rows());
      return error.what();
    }
    return "none";
  };
  CHECK_THAT(refusal({.cases = List<Index>{3, 100}}), says("row 100"));
  CHECK_THAT(refusal({.adverse_class = "maybe"}), says("maybe"));
  CHECK_THAT(refusal({.constraints = {{.feature = "height"}}}), says("height"));
  CHECK_THAT(refusal({.constraints = {{.feature = "age"}, {.feature = 1}}}), says("two constraints"));
  CHECK_THAT(refusal({.constraints = {{.feature = "age", .lower = 2, .upper = 1}}}), says("bounds [2, 1]"));
  CHECK_THAT(refusal({.constraints = {{.feature = "age", .fixed = true, .lower = 50}}}), says("outside its bounds"));
}

TEST_CASE("Many rows of a wide table get their contributions from permutations, in the same games", "[report]") {
  // Orders and their reverses are exact for products of two features, so both estimators have one right answer.
  const Matrix rows = normal_rows(40, 200);
  const Matrix background = Matrix::Constant(1, rows.cols(), 0.5);
  const auto model = [](limpid::Row x) { return 3 * x[0] * x[199] + x[7]; };
  const ValidationReport report =
      limpid::validation_report(model, rows, {.cases = List<Index>{5}, .background = background, .budget = 250'000});
  const auto first_share = [](const Matrix& table, Index row) {
    return 3 * (table(row, 0) - 0.5) * (table(row, 199) + 0.5) / 2;
  };
  CHECK_THAT(report.shap->about.method, says("Permutation"));
  REQUIRE(report.shap->rows() == rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) {
    CHECK(std::abs(report.shap->values(row, 0) - first_share(report.explained_rows, row)) < 1e-9);
    CHECK(std::abs(report.shap->values(row, 7) - (report.explained_rows(row, 7) - 0.5)) < 1e-9);
  }
  const limpid::ShapValues& of_case = report.cases[0].shap;
  CHECK_THAT(of_case.about.method, says("Kernel"));
  CHECK(std::abs(of_case.values(0, 0) - first_share(rows, 5)) < 1e-9);
  CHECK(of_case.base_values[0] == report.shap->base_values[0]);
}

}  // namespace one_call
