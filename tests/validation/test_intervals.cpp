#include <limpid/detail/evaluation/chief_metric.hpp>

#include "support/numbers.hpp"

namespace interval_tests {
using namespace limpid;
using namespace limpid::detail::evaluation;

/// Each test draws this many samples. A share of 0.95 is then seen to within 0.035, at three standard errors.
constexpr Index samples = 400;

/// Returns how often the interval of a stretch of rows holds the figure of the whole table.
static double coverage(Index size, const std::function<Interval(const List<Index>&)>& interval_of) {
  const double truth = interval_of(detail::first_indices(samples * size)).value;
  double hits = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    List<Index> rows = detail::first_indices(size);
    for (Index& row : rows) row += sample * size;
    const Interval interval = interval_of(rows);
    hits += interval.lower <= truth && truth <= interval.upper ? 1 : 0;
  }
  return hits / samples;
}

TEST_CASE("Quantiles, and intervals of differences and ratios, are the published ones", "[validation]") {
  // The quantiles are SciPy's, from segments_reference.py.
  CHECK_THAT(widened_z(20), WithinAbs(3.0233414397391476, 1e-12));
  CHECK_THAT(student_quantile(usual_z, 2), WithinAbs(4.30265273, 0.043));
  CHECK_THAT(student_quantile(usual_z, 30), WithinAbs(2.04227246, 1e-6));
  // This is example (a) of Newcombe (1998), by his method 10.
  const Interval gap = difference(wilson(56.0 / 70, 70), wilson(48.0 / 80, 80));
  CHECK_THAT(gap.lower, WithinAbs(0.0524, 5e-5));
  CHECK_THAT(gap.upper, WithinAbs(0.3339, 5e-5));
  // Against a figure without doubt, the ends are just divided.
  const Interval halved = ratio({0.3, 0.2, 0.5}, {2, 2, 2});
  CHECK_THAT(halved.lower, WithinAbs(0.1, 1e-12));
  CHECK_THAT(halved.upper, WithinAbs(0.25, 1e-12));
  CHECK(ratio({0.3, 0.2, 0.5}, {1, 0, 2}).upper == infinity);
  CHECK(std::isnan(ratio({0.3, 0.2, 0.5}, wilson(0, 10)).value));
}

TEST_CASE("The error of an AUC is DeLong's, with ties as a half", "[validation]") {
  const Matrix scores{{0.1}, {0.4}, {0.4}, {0.8}, {0.4}, {0.7}, {0.9}};
  const auto model = [](Row x) { return x[0]; };
  const Evaluation<> evaluation("test", ModelRef(model), scores, {0, 0, 0, 0, 1, 1, 1}, {});
  const Estimate auc = ChiefMetric<>(evaluation).estimate(detail::first_indices(7));
  // The positives' placements are 1/2, 3/4 and 1, and the negatives' 1, 5/6, 5/6 and 1/3.
  CHECK_THAT(auc.value, WithinAbs(0.75, 1e-15));
  CHECK_THAT(auc.error, WithinAbs(std::sqrt(1.0 / 16 / 3 + 1.0 / 12 / 4), 1e-15));
  CHECK(ChiefMetric<>(evaluation).interval({0, 1, 2, 5, 6}).lower < 0.5);  // Five rows prove no perfect order.
  CHECK(std::isnan(ChiefMetric<>(evaluation).interval({0, 1}).value));
}

TEST_CASE("Intervals of the chief metric hold 95 times in 100, with weights and in pairs", "[validation]") {
  constexpr Index size = 100;
  constexpr Index rows_per_query = 4;
  const Task task = GENERATE(Task::binary, Task::regression, Task::survival, Task::ranking);
  const Matrix data = normal_rows(samples * size, 3);
  Question question;
  Values labels;
  for (Index row = 0; row < data.rows(); ++row) {
    const double latent = data(row, 0) + data(row, 1);
    const double time = std::exp(-latent) * (row % 3 == 0 ? -1 : 1);
    labels.push_back(task == Task::regression ? latent : task == Task::survival ? time : latent > 1 ? 1 : 0);
    question.weights.push_back(static_cast<double>(1 + row / rows_per_query % 3));
    if (task == Task::ranking) question.queries.push_back(std::floor(static_cast<double>(row) / rows_per_query));
  }
  const ModelDescription facts{.task = task, .unit = task == Task::regression ? OutputUnit::target : OutputUnit::score};
  const Evaluation<> first("test", described([](Row x) { return x[0]; }, facts), data, labels, question);
  const Evaluation<> second("test", described([](Row x) { return x[0] + x[2]; }, facts), data, labels, question);
  const ChiefMetric<> metric(first);
  const ChiefMetric<> other(second);
  INFO(first.chief_metric().name);
  CHECK_THAT(metric.estimate(detail::first_indices(data.rows())).value,
             WithinAbs((*first.quality)[first.chief_metric().name], 1e-10));
  CHECK_THAT(coverage(size, [&](const List<Index>& rows) { return metric.interval(rows); }), WithinAbs(0.95, 0.035));
  CHECK_THAT(coverage(size, [&](const List<Index>& rows) { return metric.minus(other, rows).interval(); }),
             WithinAbs(0.95, 0.035));
}

TEST_CASE("Intervals of weighted means, shares and their ratios hold 95 times in 100", "[validation]") {
  constexpr Index size = 120;
  const Matrix data = normal_rows(samples * size, 2);
  const auto mean_of = [&](const List<Index>& rows, const std::function<double(double)>& of_value, Index step,
                           Index first) {
    Mean mean;
    for (Index i = first; i < rows.size(); i += step)
      mean.add(of_value(data(rows[i], 0)), std::exp(data(rows[i], 1) / 2));
    return mean;
  };
  const auto far_out = [](double x) { return 1e9 + x; };
  const auto is_high = [](double x) { return x > 0.7 ? 1.0 : 0.0; };
  const auto level = [&](const List<Index>& rows) { return mean_of(rows, far_out, 1, 0).interval(); };
  const auto share = [&](const List<Index>& rows) { return mean_of(rows, is_high, 1, 0).share(); };
  const auto odd_to_even = [&](const List<Index>& rows) {
    return ratio(mean_of(rows, is_high, 2, 1).share(), mean_of(rows, is_high, 2, 0).share());
  };
  CHECK_THAT(coverage(size, level), WithinAbs(0.95, 0.035));
  CHECK_THAT(coverage(size, share), WithinAbs(0.95, 0.035));
  CHECK_THAT(coverage(size, odd_to_even), WithinAbs(0.95, 0.035));
}

}  // namespace interval_tests
