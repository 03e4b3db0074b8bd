// A long table that is given for one call is summarised from a sample. The answers here are known from how it is made.
#include <limpid/detail/cases/profiled_rows.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>

#include "support/numbers.hpp"

namespace {

/// With so many rows, evenly spaced ones would all be multiples of 8.
constexpr Index long_rows = 8 * limpid::detail::cases::sampled_rows;

bool reports_a_sample(const limpid::About& about) {
  const auto is_it = [](const limpid::Setting& setting) { return setting.name == "background sample"; };
  return std::any_of(about.settings.begin(), about.settings.end(), is_it);
}

/// Returns the first row that the sample holds, or the first that it lacks.
Index first_row_by_sample(bool is_sampled) {
  const List<Index> sample = limpid::detail::cases::standing_for(long_rows, limpid::detail::cases::sampled_rows);
  if (is_sampled) return sample[0];
  return sample[0] == 0 ? 1 : 0;
}

/// The first column rises from 0 to 1, and the second has the period 8.
Matrix sorted_and_periodic() {
  Matrix table(long_rows, 2);
  for (Index row = 0; row < long_rows; ++row) {
    table(row, 0) = static_cast<double>(row) / long_rows;
    table(row, 1) = static_cast<double>(row % 8);
  }
  return table;
}

double sum_of_both(Row x) { return x[0] + x[1]; }

}  // namespace

TEST_CASE("The sample of a long table is not misled by sorted or periodic rows", "[local]") {
  const Matrix table = sorted_and_periodic();
  const Vector own{{0.5, 3}};
  const limpid::LimeResult sampled = limpid::lime(sum_of_both, own, table, {.samples = 200});
  CHECK(reports_a_sample(sampled.about));
  CHECK_THAT(sampled.slopes[0], WithinAbs(std::sqrt(1.0 / 12), 1e-3));
  CHECK_THAT(sampled.slopes[1], WithinAbs(std::sqrt(63.0 / 12), 0.05));

  const limpid::LimeResult kept = limpid::lime(sum_of_both, own, limpid::Background(table), {.samples = 200});
  CHECK_FALSE(reports_a_sample(kept.about));
  CHECK_THAT(kept.slopes[1], WithinAbs(std::sqrt(63.0 / 12), 1e-9));
  CHECK_FALSE(reports_a_sample(limpid::lime(sum_of_both, own, table.topRows(9000), {.samples = 200}).about));
}

TEST_CASE("A flag that the sample of a long table lacks still has its effect", "[local]") {
  Matrix table = sorted_and_periodic();
  table.col(1).setZero();
  table(first_row_by_sample(false), 1) = 1;
  const limpid::LimeResult result = limpid::lime(sum_of_both, Vector{{0.5, 0}}, table, {.samples = 200});
  CHECK_THAT(result.slopes_per_unit[1], WithinAbs(1, 1e-9));
}

TEST_CASE("A rare code that the sample of a long table holds once is no part of the spread", "[local]") {
  Matrix table = sorted_and_periodic();
  table(first_row_by_sample(false), 0) = -500;
  table(first_row_by_sample(true), 0) = -500;
  const limpid::LimeResult result = limpid::lime(sum_of_both, Vector{{0.5, 3}}, table, {.samples = 200});
  CHECK_THAT(result.slopes[0], WithinAbs(std::sqrt(1.0 / 12), 1e-3));
}

TEST_CASE("A counterfactual finds a value that the sample of a long table lacks", "[local]") {
  Matrix table = sorted_and_periodic();
  table(first_row_by_sample(false), 1) = 8;
  const Vector own{{0.5, 3}};
  Index asked = 0;
  const auto second = [&](Row x) {
    ++asked;
    return x[1];
  };
  const limpid::Counterfactual rare = limpid::counterfactual(second, own, table, {.cutoff = 7.5});
  REQUIRE(rare.is_valid);
  CHECK(rare.point[1] == 8);
  CHECK(rare.about.model_rows == asked);
  CHECK_FALSE(reports_a_sample(rare.about));

  const limpid::Counterfactual common = limpid::counterfactual(second, own, table, {.cutoff = 5.5});
  CHECK(common.point[1] == 6);
  CHECK(reports_a_sample(common.about));
}
