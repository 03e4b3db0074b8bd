// What a report says in words must be true of the model, and must not contradict the figures beside it.
#include <limpid/detail/findings/drivers.hpp>
#include <limpid/detail/findings/features.hpp>
#include <limpid/detail/findings/performance.hpp>
#include <limpid/detail/findings/periods.hpp>
#include <limpid/detail/findings/usage.hpp>
#include <limpid/detail/study/story.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/numbers.hpp"

namespace report_words {

namespace findings = limpid::detail::findings;
using limpid::FindingKind;

findings::CurvePoints curve(const List<double>& effects) {
  findings::CurvePoints points{.effects = effects};
  for (Index i = 0; i < effects.size(); ++i) points.values.push_back(static_cast<double>(i));
  return points;
}

std::string said_of(FindingKind kind, const List<limpid::Finding>& found) {
  std::string text;
  for (const limpid::Finding& finding : found) text += finding.kind == kind ? finding.text : "";
  return text;
}

limpid::ValidationReport small_report(const limpid::ModelRef& model, const Matrix& rows, const Vector& labels,
                                      const limpid::Schema& schema = {}) {
  return limpid::validation_report(model, rows, labels, {.cases = List<Index>(), .budget = 60'000, .schema = schema});
}

TEST_CASE("A curve's direction is named whatever its bend, but not against the partial dependence", "[report]") {
  const findings::CurvePoints late_rise = curve({0, 0, 0, 0, 0, 0, 0, 0, 0.01, 0.1, 1});
  const findings::CurvePoints fall = curve({3, 2, 1});
  CHECK(findings::direction_of(late_rise, late_rise) == "more raises it");
  CHECK(findings::direction_of(fall, fall) == "more lowers it");
  CHECK(findings::direction_of(curve({0, -0.1, 0, 1}), late_rise) == "more tends to raise it");
  CHECK(findings::direction_of(curve({1, 0, 0, 1}), late_rise) == "goes both ways");
  CHECK(findings::direction_of(late_rise, fall) == "no clear direction");
}

TEST_CASE("A model that is too sure of itself is miscalibrated, and the true one is not", "[report]") {
  // A tenth of the rows have a chance of 90%, and the others one of about 3%, which the bold model takes for 0.3%.
  const auto truth = [](Row x) { return x[0] > 1.28 ? 0.9 : 0.03 + 0.001 * std::tanh(x[1]); };
  const auto bold = [&](Row x) { return x[0] > 1.28 ? 0.99 : truth(x) / 10; };
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Matrix rows = normal_rows(1500, 2, seed);
    limpid::Random random(seed, "report words");
    Vector labels(rows.rows());
    for (Index i = 0; i < rows.rows(); ++i) labels[i] = random.uniform() < (rows(i, 0) > 1.28 ? 0.9 : 0.03) ? 1 : 0;
    CHECK(said_of(FindingKind::miscalibration, findings::of_performance(limpid::performance(truth, rows, labels)))
              .empty());
    CHECK_FALSE(said_of(FindingKind::miscalibration, findings::of_performance(limpid::performance(bold, rows, labels)))
                    .empty());
  }
}

TEST_CASE("Bands that are each a little off are found together", "[report]") {
  // Of 1,400 rows that get about 0.4%, each 25th is positive. The other 600 get about their true half.
  Matrix rows(2000, 1);
  Vector labels(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    const bool is_low = i < 1400;
    rows(i, 0) = (is_low ? 0.004 : 0.5) + 1e-10 * static_cast<double>(i);
    labels[i] = i % (is_low ? 25 : 2) == 0 ? 1 : 0;
  }
  const auto found = findings::of_performance(limpid::performance([](Row x) { return x[0]; }, rows, labels));
  CHECK_THAT(said_of(FindingKind::miscalibration, found), says("In the 70% of the rows with the lowest predictions"));
  CHECK_THAT(said_of(FindingKind::miscalibration, found), says("the actual share is 4%"));
  CHECK(std::abs(findings::rows_behind(limpid::detail::evaluation::wilson(0.04, 200)) - 200) < 1e-6);
}

TEST_CASE("A perfect fit and an identifier that counts deserve a look", "[report]") {
  Matrix rows = normal_rows(200, 2);
  for (Index i = 0; i < rows.rows(); ++i) rows(i, 1) = static_cast<double>(i);
  const limpid::ModelRef model = limpid::described([](Row x) { return x[0] + x[1] / 50; });
  const Vector exact = rows.col(0) + rows.col(1) / 50;
  const Vector noisy = exact + normal_rows(200, 1, 5).col(0);
  const auto leaks = [&](const Vector& labels, const char* name) {
    const limpid::Schema schema(List<limpid::Feature>{{"size"}, {name}});
    return said_of(FindingKind::leak, small_report(model, rows, labels, schema).findings());
  };
  CHECK(leaks(noisy, "amount_paid").empty());
  CHECK_THAT(leaks(exact, "amount_paid"), says("next to no error"));
  CHECK_THAT(leaks(noisy, "PassengerId"), says("PassengerId is named like an identifier"));
  for (const char* name : {"id", "loan_id", "CustomerID", "Unnamed: 0"}) CHECK(findings::is_name_of_identifier(name));
  for (const char* name : {"paid", "COVID", "acid", "idle"}) CHECK_FALSE(findings::is_name_of_identifier(name));
}

TEST_CASE("A perfect ranking that decides wrongly is no perfect fit", "[report]") {
  const Matrix rows = normal_rows(200, 1);
  const auto perfect_fit = [&](double border) {
    const Vector labels = (rows.col(0).array() > border).cast<double>();
    return findings::of_perfect_fit(limpid::performance([](Row x) { return 1 / (1 + std::exp(-x[0])); }, rows, labels));
  };
  CHECK(perfect_fit(0).size() == 1);
  CHECK(perfect_fit(0.3).empty());
}

TEST_CASE("One huge amount does not make a sound model one without skill", "[report]") {
  const Matrix rows = normal_rows(1200, 2);
  Vector labels = rows.col(0) + rows.col(1);
  labels[7] = 80;
  const limpid::Performance result = limpid::performance([](Row x) { return x[0]; }, rows, labels);
  REQUIRE(result.skill.lower < 0);
  CHECK(said_of(FindingKind::no_skill, findings::of_performance(result)).empty());
}

TEST_CASE("Twins in a chain are not all said to be alike", "[report]") {
  // The correlations of neighbours are 0.93, and that of the ends is 0.87.
  Matrix rows = normal_rows(4000, 3);
  rows.col(0) = rows.col(1) + 0.39 * rows.col(0);
  rows.col(2) = rows.col(1) + 0.39 * rows.col(2);
  const limpid::Schema schema(List<limpid::Feature>{{"a"}, {"b"}, {"c"}});
  const auto found = findings::of_twins(limpid::correlations(rows), 0.9, schema);
  CHECK_THAT(said_of(FindingKind::twins, found), says("Each of a, b and c says nearly the same as one of the others"));
}

TEST_CASE("A later period's squared error is told by its root", "[report]") {
  limpid::MetricContrast error;
  error.name = "mse";
  error.first = 9;
  error.second = 25;
  CHECK(findings::change_of(error) == "the typical error (RMSE) went from 3 to 5");
}

TEST_CASE("A group's mean probability has an interval of probabilities", "[report]") {
  Matrix rows = Matrix::Zero(40, 1);
  rows(0, 0) = 1;
  List<std::string> sides(40, "east");
  std::fill_n(sides.begin(), 20, "west");
  const auto model = limpid::described([](Row x) { return x[0]; },
                                       {.task = limpid::Task::binary, .unit = limpid::OutputUnit::probability});
  for (const limpid::Segment& group : limpid::compare_segments(model, rows, {"side", sides}).segments) {
    CHECK(group.prediction.lower == 0);
  }
}

TEST_CASE("A count below the average is told by what lowers it, though its logarithm is above theirs", "[report]") {
  // The counts are 1, 100 and 20. The last lies below their mean, and above their geometric mean.
  const Matrix rows{{0, 0}, {std::log(4), std::log(25)}, {std::log(40), std::log(0.5)}};
  const auto log_count = [](Row x) { return x[0] + x[1]; };
  limpid::CaseStudy one{.row = rows.row(2), .shap = limpid::exact_shap(log_count, rows.row(2), rows)};
  one.predictions = {20};
  one.typical = 121.0 / 3;
  CHECK_THAT(limpid::detail::study::Story<>("test", one, {}).sentence(),
             says("reason for a lower prediction is that f1"));
  one.meaning.unit = limpid::OutputUnit::score;
  CHECK_THAT(limpid::detail::study::Story<>("test", one, {}).sentence(), says("reason for a lower score is that f1"));
}

}  // namespace report_words
