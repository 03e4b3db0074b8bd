#include <algorithm>
#include <atomic>
#include <cmath>
#include <limpid/detail/html/cases_part.hpp>
#include <limpid/detail/study/cases.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/shap/exact.hpp>

#include "support/catch.hpp"

namespace case_studies {
namespace {

using limpid::Anchor;
using limpid::CaseStudy;
using limpid::Counterfactual;
using limpid::Index;
using limpid::List;
using limpid::Matrix;
using limpid::ModelRef;
using limpid::Row;
using limpid::Schema;
namespace engine = limpid::detail::study;
namespace evaluation = limpid::detail::evaluation;

constexpr Index ample = 400'000;

/// Which cases are chosen, and what their explanations may take.
struct Request {
  List<Index> rows{};
  List<limpid::Constraint> constraints{};
  std::optional<limpid::ClassKey> adverse_class{};
  Index budget = 0;
  limpid::Execution execution{};
};

List<CaseStudy> cases_of(const ModelRef& model, const Matrix& rows, const limpid::Labels& labels,
                         const Request& request, const evaluation::Question& question = {},
                         const evaluation::Allowance& allowance = {.budget = ample}) {
  const evaluation::Evaluation<> evaluated("cases", model, rows, labels, question);
  const engine::ChosenCases<> chosen(
      evaluated, {.rows = request.rows, .constraints = request.constraints, .adverse_class = request.adverse_class});
  return chosen.explained({evaluated, allowance}, request.budget, request.execution);
}

List<std::string> titles(const List<CaseStudy>& cases) {
  List<std::string> all;
  for (const CaseStudy& one : cases) all.push_back(one.title);
  return all;
}

std::string page_of(const CaseStudy& one) { return limpid::detail::html::cases_part({one}, {}); }

/// Every combination of late (0 or 1), city (Oslo or Lyon) and age (20 or 60), with age changing fastest.
Matrix applicants() {
  return Matrix{{0, 0, 20}, {0, 0, 60}, {0, 1, 20}, {0, 1, 60}, {1, 0, 20}, {1, 0, 60}, {1, 1, 20}, {1, 1, 60}};
}

/// The log-odds of "bad" are -2, plus 3 if late, 0.5 in Lyon, and 1.2 if young. Against all applicants, a feature's
/// SHAP value is therefore half of its step, up or down.
ModelRef scorecard(limpid::Link link = {limpid::LinkKind::sigmoid}) {
  const auto stump = [](int feature, double threshold, double left, double right) {
    return limpid::Tree{.nodes = {{.feature = feature, .threshold = threshold, .left = 1, .right = 2}, {}, {}},
                        .values = {0, left, right}};
  };
  limpid::EnsembleParts parts{.features = 3,
                              .trees = {stump(0, 0.5, -2, 1), stump(1, 0.5, 0, 0.5), stump(2, 40, 1.2, 0)}};
  parts.link = std::move(link);
  const Schema schema({{.name = "late"},
                       {.name = "city", .kind = limpid::Kind::categorical, .labels = {"Oslo", "Lyon"}},
                       {.name = "age", .sensitive = true}});
  return limpid::described(limpid::TreeEnsemble(parts),
                           {.schema = schema, .classes = {"good", "bad"}, .unit = limpid::OutputUnit::probability});
}

}  // namespace

// The applicants' probabilities are 31.0, 11.9, 42.6, 18.2, 90.0, 73.1, 93.7 and 81.8%, and their mean is 55.3%.

TEST_CASE("The cases of a classifier are its telling rows, each told in a sentence", "[report]") {
  const auto cases =
      cases_of(scorecard(), applicants(), {"good", "good", "good", "good", "bad", "good", "bad", "good"}, {});
  REQUIRE(titles(cases) == List<std::string>{"Row 2: the nearest to the cutoff", "Row 6: the highest prediction",
                                             "Row 1: the lowest prediction", "Row 7: the most confident mistake"});
  CHECK(cases[3].sentence() ==
        "The model decides for “bad”: it gives that a probability of 81.8%, above the cutoff of 50%. The average row "
        "gets 55.3%. In truth it is “good”, so the model is wrong. The main reasons for “bad” are that late is 1 and "
        "city is Lyon. On the other hand, age (sensitive) is 60.");
  CHECK(cases[0].sentence() ==
        "The model decides for “good”: it gives “bad” a probability of 42.6%, below the cutoff of 50%. The average "
        "row gets 55.3%. In truth it is “good”, so the model is right. The main reason for “good” is that late is 0. "
        "On the other hand, age (sensitive) is 20 and city is Lyon.");

  const auto strict =
      cases_of(scorecard(), applicants(), {}, {.rows = {5, 5}, .adverse_class = "bad"}, {.cutoff = 0.8});
  REQUIRE(titles(strict) == List<std::string>{"Row 5"});
  CHECK_THAT(strict[0].sentence(), says("decides for “good”") && !says("In truth") &&
                                       says("Its features lean toward “bad”, but not far enough. The main reason for "
                                            "“bad” is that late is 1."));
  const std::string page = page_of(strict[0]);
  CHECK(page.find("Toward “bad” (adverse)") < page.find("Toward “good”"));
  CHECK_THAT(page, says("Toward “good”"));
}

TEST_CASE("Two outputs tell the same story as one, and a numeric label gets its class's name", "[report]") {
  const ModelRef single = scorecard();
  const auto pair = [&](const Matrix& rows) {
    Matrix both(rows.rows(), 2);
    both.col(1) = single.predict(rows);
    both.col(0) = 1 - both.col(1).array();
    return both;
  };
  const ModelRef model = limpid::described(pair, {.schema = single.description().schema, .classes = {"good", "bad"}});
  const CaseStudy one = cases_of(model, applicants(), {0, 0, 0, 0, 1, 0, 1, 0}, {.rows = {7}, .budget = ample})[0];
  CHECK_THAT(one.sentence(), says("decides for “bad”: it gives that a probability of 81.8%, above the cutoff of 50%") &&
                                 says("In truth it is “good”, so the model is wrong."));
  CHECK_THAT(page_of(one), says("If late falls from 1 to 0, the model decides for “good”: the probability of “bad” "
                                "goes from 81.8% to 18.2%. A smaller change may exist."));
}

TEST_CASE("The cases are the same on any number of threads, report progress and can be cancelled",
          "[report][threads]") {
  double done = 0;
  const auto page_with = [](const limpid::Execution& execution) {
    return limpid::detail::html::cases_part(
        cases_of(scorecard(), applicants(), {}, {.budget = 20'000, .execution = execution}), {});
  };
  CHECK(page_with({.threads = 3, .progress = [&](double share) { done = share; }}) == page_with({}));
  CHECK(done == 1);
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(page_with({.cancel = &cancel}), limpid::Cancelled);
}

TEST_CASE("A row that is telling in two ways is one case, and mistakes are ranked by their odds", "[report]") {
  const auto own_value = limpid::described([](Row x) { return x[0]; }, {.task = limpid::Task::binary});
  // Row 3 is further from the cutoff than row 0, but its odds are only 9 times the cutoff's, against 1/111.
  const auto cases = cases_of(own_value, Matrix{{0.001}, {0.09}, {0.3}, {0.5}}, {1, 0, 1, 0}, {}, {.cutoff = 0.1});
  CHECK(titles(cases) == List<std::string>{"Row 1: the nearest to the cutoff", "Row 3: the highest prediction",
                                           "Row 0: the lowest prediction, and the most confident mistake"});
  CHECK_THAT(cases[2].sentence(), says("decides for class 0: it gives class 1 a probability of 0.1%, below the cutoff "
                                       "of 10%") &&
                                      says("In truth it is class 1, so the model is wrong."));
}

TEST_CASE("A regression's cases have the weighted median and the largest error, and no decision", "[report]") {
  const auto price = limpid::described([](Row x) { return 100 * x[0] - 10 * x[1]; },
                                       {.schema = Schema::named({"size", "age"}), .task = limpid::Task::regression});
  const Matrix rows{{1, 0}, {2, 6}, {9, 9}, {3, 0}, {4, 2}, {5, 0}};  // They give 100, 140, 810, 300, 380 and 500.
  const limpid::Labels truth{90, 215, 0, 300, 370, 505};
  const evaluation::Question weighted{.weights = {1, 1, 0, 1, 4, 1}};
  const auto cases = cases_of(price, rows, truth, {.budget = ample}, weighted);
  REQUIRE(titles(cases) == List<std::string>{"Row 4: the median prediction", "Row 5: the highest prediction",
                                             "Row 0: the lowest prediction", "Row 1: the largest error"});
  CHECK(cases[3].sentence() ==
        "The model predicts 140. The average row gets 320. In truth it is 215, so the model is 75 too low. The main "
        "reasons for a lower prediction are that size is 2 and age is 6.");
  CHECK_THAT(page_of(cases[3]), says("Lowers the prediction") && says("LIME") && !says("the decision"));
  CHECK_THROWS_WITH(cases_of(price, rows, truth, {.rows = {2}}, weighted), says("row 2") && says("no weight"));
  CHECK_THROWS_WITH(cases_of(price, rows, truth, {.rows = {6}}), says("row 6") && says("from 0 to 5"));
  CHECK_THROWS_WITH(cases_of(price, rows, truth, {.constraints = {{.feature = 0}}}), says("no decision"));
}

TEST_CASE("Rival classes are told with the runner-up, and a label as applying or not", "[report]") {
  const auto shares = [](Row x) { return std::vector{x[0], x[1], 1 - x[0] - x[1]}; };
  const Matrix rows{{0.4, 0.35}, {0.1, 0.8}, {0.2, 0.2}, {0.5, 0.1}, {0.3, 0.55}};  // Leads: .05, .7, .4, .1, .25.
  const auto cases = cases_of(limpid::described(shares, {.classes = {"cat", "dog", "7"}}), rows,
                              {"dog", "dog", "cat", "cat", "dog"}, {});
  REQUIRE(titles(cases) == List<std::string>{"Row 0: the closest call", "Row 4: of median confidence",
                                             "Row 1: the surest decision", "Row 2: the most confident mistake"});
  CHECK(cases[3].sentence() ==
        "The model decides for class 7: it gives that a probability of 60%, beside 20% for “cat”. The average row gets "
        "30% for class 7. In truth it is “cat”, so the model is wrong. The main reasons for class 7 are that f1 is 0.2 "
        "and f0 is 0.2.");

  const auto tags = limpid::described(shares, {.task = limpid::Task::multilabel, .classes = {"cat", "dog", "7"}});
  CHECK(cases_of(tags, rows, {1, 1, 0, 0, 1}, {.rows = {0}}, {.output = 1})[0].sentence() ==
        "The model decides against “dog”: it gives that a probability of 35%, below the cutoff of 50%. The average row "
        "gets 40%. In truth “dog” applies, so the model is wrong. The main reason against “dog” is that f1 is 0.35.");
}

TEST_CASE("Behind a falling link, the reasons still point toward the right class", "[report]") {
  const ModelRef reversed = scorecard({.kind = limpid::LinkKind::sigmoid, .scale = -1});
  const CaseStudy one = cases_of(reversed, applicants(), {}, {.rows = {7}})[0];
  CHECK_THAT(one.sentence(), says("a probability of 18.2%") && says("reasons for “good” are that late is 1"));
  CHECK_THAT(page_of(one), says("falls as the model") && !says("margin"));
}

TEST_CASE("A percentage never reads as the cutoff or as certainty", "[report]") {
  CHECK(engine::percent(0.49996, 0.5) == "49.996%");
  CHECK(engine::percent(0.9997) == "99.97%");
  CHECK(engine::percent(1 - 1e-9, 0.5) == "over 99.999%");
  CHECK(engine::percent(1e-9, 0.5) == "under 0.001%");
  CHECK(engine::percent(0) == "0%");
}

TEST_CASE("LIME stands beside SHAP on SHAP's scale", "[report]") {
  // The model is additive in log-odds, in which LIME gives late 1.5, city 0.25 and age -0.6. So does SHAP on the
  // margin; on the logit scale it takes the log-odds of mean probabilities, which differ a little.
  const auto scale = GENERATE(limpid::Scale::margin, limpid::Scale::logit);
  CaseStudy one =
      cases_of(scorecard(), applicants(), {}, {.rows = {7}, .budget = ample}, {}, {.scale = scale, .budget = ample})[0];
  const std::string page = page_of(one);
  CHECK_THAT(page, says(">+1.50</span></td><td class=\"n\">+1.50<") && says("</span></td><td class=\"n\">-0.60<"));
  if (scale == limpid::Scale::margin) CHECK_THAT(page, says(">-0.60</span>"));
  CHECK_THAT(page, says("fits the model well (R² 1). It broadly agrees with SHAP."));
  CHECK_THAT(page, says("log-odds of bad") && !says("margin") && !says("logit"));
  CHECK_THAT(page, says("<td>age <span class=\"badge\">sensitive</span></td><td>60</td>"));

  REQUIRE(one.lime);
  limpid::LimeResult lime = one.lime.value_or(limpid::LimeResult());
  lime.contributions = {0.5, 1.2, 0.3};
  lime.effective_samples = 13;  // With three terms, chance explains a quarter: 1 - 0.45 * 12 / 9 is left.
  lime.r2 = 0.55;
  one.lime = lime;
  CHECK_THAT(page_of(one),
             says("poorly (R² 0.4). It disagrees with SHAP on the direction of age. It "
                  "makes much more of city than SHAP does. It makes much less of late than SHAP does. Go by SHAP."));
  one.lime = limpid::lime(scorecard(), one.row, applicants(), {.samples = 100});
  CHECK_THAT(page_of(one), says("LIME is not shown") && !says(">LIME<"));
}

TEST_CASE("A counterfactual leaves a sensitive feature alone unless a constraint mentions it", "[report]") {
  // Row 0 is at 31%. Lyon takes it to 42.6%, and a greater age to 11.9%; only the latter falls below a cutoff of 20%.
  const auto page_for = [](double cutoff, const List<limpid::Constraint>& constraints) {
    const Request request{.rows = {0}, .constraints = constraints, .budget = ample};
    return page_of(cases_of(scorecard(), applicants(), {}, request, {.cutoff = cutoff})[0]);
  };
  CHECK_THAT(page_for(0.2, {}), says("No change within the constraints can turn the decision. That is proved") &&
                                    says("The sensitive feature age was held fixed."));
  CHECK_THAT(page_for(0.2, {{.feature = "age"}}), says("If age rises from 20 to ") && says("goes from 31% to 11.9%") &&
                                                      says("It changes age, which is marked as sensitive.") &&
                                                      !says("held fixed"));
  CHECK_THAT(page_for(0.4, {{.feature = "late", .fixed = true}}),
             says("If city changes from Oslo to Lyon, the model decides for “bad”: the probability of “bad” goes from "
                  "31% to 42.6%. That is proved to be the smallest change that does it."));
}

TEST_CASE("An anchor and a counterfactual are reconciled from the facts", "[report]") {
  // Debt above 80 is bad. The exceptions are a debt from 51 to 52, and a score of 99, whatever the debt.
  const auto model =
      limpid::described([](Row x) { return x[0] > 80 || (x[0] > 50 && x[0] <= 52) || x[1] > 98 ? 0.9 : 0.1; },
                        {.schema = Schema::named({"debt", "score"}), .classes = {"good", "bad"}});
  Matrix rows(100, 2);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) << static_cast<double>(i), static_cast<double>(i * 37 % 100);
  const Matrix row{{49, 50}};
  const Anchor rule = limpid::anchor(model, row, rows, {.precision = 0.9, .candidates = {"debt"}});
  const std::string share = engine::percent(rule.precision);
  CHECK(rule.precision > 0.9);
  CHECK(rule.precision < 1);
  const auto beside = [&](const limpid::CounterfactualOptions& options) {
    return engine::reconciliation(rule, limpid::counterfactual(model, row, rows, options));
  };
  const std::string exception =
      "The rule holds for " + share + " of such rows, not for all, and the changed row is one of the exceptions.";

  CHECK(beside({.fixed = {"score"}}) ==
        "Both are true: the changed row still meets the rule, since the change stays within its conditions. " +
            exception);
  CHECK(beside({.fixed = {"debt"}}) ==
        "Both are true: the changed row still meets the rule, which says nothing about score. " + exception);
  CHECK(beside({.fixed = {"score"}, .constraints = {{.feature = "debt", .allowed = {99}}}}) ==
        "The two agree: the change breaks the rule's condition “" + rule.rule() + "”.");
  CHECK_THAT(beside({.fixed = {"debt", "score"}}),
             says(engine::percent(1 - rule.precision) + " of the rows under the rule get another decision") &&
                 says("the constraints do not allow"));
  CHECK(beside({.cutoff = 0.3}).empty());

  const Anchor lax = limpid::anchor(model, row, rows, {.precision = 0.3});
  CHECK_THAT(engine::keeping_remark(lax), says("No condition is needed."));
  CHECK_THAT(engine::reconciliation(lax, limpid::counterfactual(model, row, rows)), says("not every row"));
}

TEST_CASE("The cases keep to their budget, and say what it did not pay for", "[report]") {
  const Index budget = GENERATE(0, 1500, 7000, 20'000);
  const ModelRef inner = scorecard();
  Index asked = 0;
  const auto counting = [&](const Matrix& rows) {
    asked += rows.rows();
    return inner.predict(rows);
  };
  const ModelRef model =
      limpid::described(counting, {.schema = inner.description().schema, .classes = {"good", "bad"}});
  const Matrix rows = applicants();
  const evaluation::Evaluation<> evaluated("cases", model, rows, {}, {});
  const evaluation::Contributions<> contributions(evaluated, {.budget = ample});
  const auto asked_with = [&](Index allowed, List<CaseStudy>& cases) {
    asked = 0;
    cases = engine::ChosenCases<>(evaluated, {}).explained(contributions, allowed, {});
    return asked;
  };
  List<CaseStudy> cases;
  const Index for_shap = asked_with(0, cases);
  CHECK(asked_with(budget, cases) - for_shap <= budget);
  for (const CaseStudy& one : cases) {
    CHECK(one.omissions.size() == (one.lime ? 0 : 1) + (one.counterfactual ? 0 : 1) + (one.anchor ? 0 : 1));
    if (budget == 0) CHECK_THAT(page_of(one), says("did not pay for LIME."));
    if (budget == 20'000) CHECK(one.omissions.empty());
  }
  const CaseStudy bare = cases_of(model, rows, {}, {}, {}, {.budget = 0})[0];
  CHECK_THAT(page_of(bare), says("42.6%") && says("did not pay for the reasons."));
}

TEST_CASE("Weighted rows are repeated in proportion for the local methods", "[report]") {
  const Matrix rows{{0}, {1}, {2}, {3}};
  CHECK(engine::typical_rows("cases", rows, {2, 0, 3, 0}, 0).column(0) == List<double>{0, 0, 2, 2, 2});
  const List<double> drawn = engine::typical_rows("cases", rows, {0, 0.25, 0, 0.75}, 0).column(0);
  CHECK(4 * std::count(drawn.begin(), drawn.end(), 1.0) == drawn.size());
  CHECK(4 * std::count(drawn.begin(), drawn.end(), 3.0) == 3 * drawn.size());
}

TEST_CASE("A case with only a row and its SHAP values is told on their scale", "[report]") {
  const Matrix rows = applicants();
  const auto on_margin = limpid::exact_shap(limpid::margin_of(scorecard()), rows.row(7), rows);
  const CaseStudy one{.title = "<b>", .row = rows.row(7), .shap = on_margin};
  CHECK_THAT(one.sentence(), says("The model gives “bad” log-odds of 1.5 (a probability of 81.8%). The base value is "
                                  "0.35. The main reasons for “bad” are that late is 1"));
  const Schema renamed({{.name = "<i>", .sensitive = true}, {}, {.name = "years"}});
  CHECK_THAT(one.sentence(renamed), says("<i> (sensitive) is 1") && says("years is 60"));
  CHECK_THAT(limpid::detail::html::cases_part({one}, renamed), says("&lt;i&gt;") && !says("<i>") && !says("<b>"));
  CHECK_THAT(page_of({.shap = on_margin}), says("are late and city. Pointing the other way: age (sensitive)."));
  CHECK_THROWS_WITH(page_of({.shap = on_margin, .output = 1}), says("output"));

  const Matrix levels{{1, 0, -999}, {0, 1, 5}, {0, 0, 5}};
  const Schema coded({{.name = "Oslo"}, {.name = "Lyon"}, {.name = "debt", .missing_value = -999}},
                     {{.name = "city", .features = {0, 1}, .one_hot = true, .dropped_level = "Graz"}});
  const auto sum = limpid::described([](Row x) { return 3 * x[0] + (x[2] < 0 ? 2 : 0); }, {.schema = coded});
  const auto told = [&](Index i) {
    return CaseStudy{.row = levels.row(i), .shap = limpid::exact_shap(sum, levels.row(i), levels)}.sentence();
  };
  CHECK_THAT(told(0), says("for a higher prediction are that city is Oslo and debt is missing."));
  CHECK_THAT(told(2), says("for a lower prediction are that city is Graz and debt is 5."));
}

}  // namespace case_studies
