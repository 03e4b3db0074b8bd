#include <limpid/detail/evaluation/binning.hpp>
#include <string>

#include "support/catch.hpp"

namespace {

namespace binned = limpid::detail::evaluation;

std::string bin_labels(const binned::Binning<>& binning) {
  std::string all;
  for (limpid::Index bin = 0; bin < binning.gaps_bin(); ++bin) all += (bin > 0 ? "|" : "") + binning[bin].label;
  return all;
}

std::string bin_label(const binned::Binning<>& binning, double value) { return binning[binning.of_value(value)].label; }

limpid::List<double> counted_from(double first, int count, double per_unit = 1) {
  limpid::List<double> values;
  for (int i = 0; i < count; ++i) values.push_back((first + i) / per_unit);
  return values;
}

}  // namespace

TEST_CASE("A spread is cut at its weighted quantiles, and special values have bins of their own", "[validation]") {
  limpid::List<double> ages = counted_from(18, 40);
  CHECK(bin_labels({ages, {}, {}, {.bins = 4}}) == "up to 27|28 to 37|38 to 47|over 47");
  limpid::List<double> weights(40, 1.0);
  std::fill_n(weights.begin(), 10, 3.0);
  CHECK(bin_labels({ages, weights, {}, {.bins = 2}}) == "up to 27|over 27");

  ages.insert(ages.end(), {-999, -999, 77777, limpid::missing});
  const binned::Binning<> binning(ages, {}, {.missing_value = 77777}, {.bins = 2});
  CHECK(bin_labels(binning) == "up to 37|over 37|-999");
  CHECK(bin_label(binning, 37) == "up to 37");
  CHECK(bin_label(binning, -1000) == "up to 37");
  CHECK(bin_label(binning, limpid::infinity) == "over 37");
  CHECK(bin_label(binning, -999) == "-999");
  CHECK(bin_label(binning, 77777) == "missing");
  CHECK(bin_label(binning, limpid::missing) == "missing");

  limpid::List<double> gains = counted_from(-20, 61, 10);
  gains.insert(gains.end(), 100, 0.0);
  CHECK(bin_labels({gains, {}, {}, {.bins = 2}}) == "under 0|0|0 to 1|over 1");

  limpid::List<double> floats = counted_from(1, 20, 100);
  for (double& value : floats) value = static_cast<double>(static_cast<float>(value));
  CHECK(bin_label({floats, {}, {}, {.bins = 2}}, floats[9]) == "up to 0.1");
}

TEST_CASE("Levels are counted on all rows, and those that the table never had are told apart", "[validation]") {
  const limpid::Feature housing{.kind = limpid::Kind::categorical, .labels = {"own", "rent", "other", "boat", "tent"}};
  limpid::List<double> codes(3 * binned::Binning<>::sample_size, 1.0);
  std::fill_n(codes.begin(), 100, 2.0);
  codes[200] = 0;
  codes[201] = 3;
  const binned::Binning<> binning(codes, {}, housing, {.levels = 2});
  CHECK(bin_labels(binning) == "rent|other|(other)");
  CHECK(binning.levels() == 4);
  CHECK(bin_label(binning, 0) == "(other)");
  CHECK(bin_label(binning, 3) == "(other)");
  CHECK(binning.of_value(4) == binning.unseen_bin());
  CHECK(bin_labels({codes, {}, {}}) == "0|1|2|3");
}

TEST_CASE("A one-hot group is binned as one variable, in the same pass as the columns", "[validation]") {
  const limpid::Schema schema({{.name = "red"}, {.name = "x"}, {.name = "blue"}},
                              {{.name = "colour", .features = {0, 2}, .one_hot = true, .dropped_level = "green"}});
  const limpid::Matrix fitted{{1, 5, 0}, {0, 5, 0}, {1, 7, 0}};
  limpid::List<binned::Binning<>> binnings;
  for (const limpid::Group& variable : limpid::detail::columns::players_of_variables(schema, 3)) {
    binnings.emplace_back(fitted, limpid::List<double>(), schema, variable, std::nullopt);
  }
  CHECK(bin_labels(binnings[0]) == "red|green");
  const limpid::Matrix later{{0, 7, 0}, {0, 6, 1}, {limpid::missing, 5, 0}, {1, limpid::missing, 0}};
  const auto bins = binned::bin_rows(binnings, later, {});
  CHECK(bins[0] == binned::BinNumbers{1, 3, 2, 0});
  CHECK(bins[1] == binned::BinNumbers{1, 3, 0, 2});
}
