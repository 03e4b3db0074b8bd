#include <limpid/core/random.hpp>
#include <limpid/detail/html/challenger_part.hpp>
#include <limpid/detail/html/periods_part.hpp>
#include <limpid/report/comparison_results.hpp>
#include <limpid/report/results.hpp>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"

namespace {

double compared_risk(limpid::Row x) { return 1 / (1 + std::exp(-2 * x[0] - x[1])); }

/// Normal rows, with labels that follow `compared_risk`.
struct ComparedRows {
  ComparedRows(limpid::Index rows, std::uint64_t seed, double shift = 0) : labels(rows) {
    limpid::Random random(seed, "compared rows");
    table = limpid::Matrix::NullaryExpr(rows, 3, [&] { return random.normal(); });
    table.col(0).array() += shift;
    for (limpid::Index i = 0; i < rows; ++i) labels[i] = random.uniform() < compared_risk({&table(i, 0), 3}) ? 1 : 0;
  }

  limpid::Matrix table;
  limpid::Vector labels;
};

limpid::Schema compared_names() { return limpid::Schema::named({"<debt>", "age", "height"}); }

limpid::PeriodComparison drift_between(const ComparedRows& earlier, const ComparedRows& later,
                                       limpid::Index explained = 100) {
  return limpid::compare_periods(compared_risk, earlier.table, later.table,
                                 {.labels = earlier.labels,
                                  .later_labels = later.labels,
                                  .explained_rows = explained,
                                  .budget = 150'000,
                                  .schema = compared_names()});
}

/// Returns the findings' texts, after checking that the part holds each one's evidence and escapes names.
std::string texts_with_evidence(const limpid::List<limpid::Finding>& findings, const std::string& part) {
  std::string texts;
  for (const limpid::Finding& finding : findings) {
    CHECK_THAT(part, says("id=\"" + finding.evidence + '"'));
    texts += finding.text + '\n';
  }
  CHECK_THAT(part, !says("<debt>"));
  return texts;
}

std::string drift_texts(const limpid::PeriodComparison& result) {
  return texts_with_evidence(limpid::detail::findings::of_periods(result), limpid::detail::html::periods_part(result));
}

std::string challenger_texts(const limpid::ModelComparison& result) {
  return texts_with_evidence(limpid::detail::findings::of_challenger(result),
                             limpid::detail::html::challenger_part(result));
}

}  // namespace

TEST_CASE("Each kind of planted drift is a finding", "[report]") {
  const ComparedRows earlier(1000, 1);
  const auto shifted = drift_between(earlier, ComparedRows(1000, 2, 1.0));
  const std::string texts = drift_texts(shifted);
  CHECK_THAT(texts, says("1 of 3 features has shifted in the later period: <debt> (PSI"));
  CHECK_THAT(texts, says("driven by <debt> (+"));
  CHECK_THAT(texts, !says("worse"));

  ComparedRows later(1000, 2);
  later.labels.head(400).setOnes();
  CHECK_THAT(drift_texts(drift_between(earlier, later, 0)), says("does worse") && says("mean outcome went"));

  ComparedRows offset(1000, 2, 0.75);
  offset.table.col(1).array() -= 1.5;
  CHECK_THAT(drift_texts(drift_between(earlier, offset)), says("The predictions look alike"));

  const auto json = nlohmann::json::parse(limpid::to_json(shifted));
  CHECK(json["features"][0]["values"]["psi"] == shifted[0].values.psi);
  CHECK(json["quality"][0]["difference"]["lower"] == shifted.quality[0].difference.lower);
  CHECK(limpid::to_csv(shifted).starts_with("feature,psi,p_value,"));
  CHECK_THAT(limpid::to_text(shifted), says("1 of 3 features"));
  CHECK_THROWS_WITH(limpid::plot::contribution_drift(drift_between(earlier, later, 0)), says("no rows"));
}

TEST_CASE("Periods that differ by chance, or by too little to matter, give no finding", "[report]") {
  limpid::Index found = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto result = drift_between(ComparedRows(200, seed), ComparedRows(200, seed + 100), 10);
    found += limpid::detail::findings::of_periods(result).size();
  }
  CHECK(found <= 1);
  const auto slight = drift_between(ComparedRows(20'000, 1), ComparedRows(20'000, 2, 0.1));
  CHECK(slight[0].values.p_value < 1e-6);
  CHECK(drift_texts(slight).empty());
}

TEST_CASE("A better challenger and a disputed region are findings, and a near twin is none", "[report]") {
  const ComparedRows rows(2000, 1);
  const auto compare = [&](const limpid::ModelRef& model, const limpid::ModelRef& challenger) {
    return limpid::compare_models(model, challenger, rows.table, rows.labels,
                                  {.budget = 100'000, .schema = compared_names()});
  };
  const auto truth = limpid::described(compared_risk);
  const auto blind = limpid::described([](limpid::Row x) { return x[2] > 0.85 ? 0.01 : compared_risk(x); });
  const auto twin =
      limpid::described([](limpid::Row x) { return compared_risk(x) * (1 - 0.02 * std::abs(std::sin(x[2]))); });
  const auto result = compare(blind, truth);
  CHECK_THAT(challenger_texts(result), says("The challenger does better") && says("differ most for “height"));
  CHECK_THAT(challenger_texts(compare(truth, blind)), !says("better"));
  CHECK(challenger_texts(compare(truth, twin)).empty());
  CHECK(challenger_texts(compare(truth, truth)).empty());

  const auto json = nlohmann::json::parse(limpid::to_json(result));
  CHECK(json["regions"][0]["name"] == result.regions[0].name);
  CHECK(json["decisions"]["only_second"] == result.decisions->only_second);
  CHECK(limpid::to_csv(result).starts_with("feature,typical_gap,"));
  CHECK_THROWS_WITH(limpid::plot::region_gaps(result, 7), says("region"));
}
