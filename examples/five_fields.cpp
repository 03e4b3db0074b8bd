// One recipe in five fields: train a forest on 70% of the data, then compare importance with SHAP on the rest.
#include <iomanip>
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>

namespace {

using limpid::Index;

struct Input {
  std::string name;
  double lowest;
  double highest;
};

/// 1,500 cases with uniform inputs. The label is whether `rule(inputs)` plus standard normal noise is positive.
limpid::Table simulate(const limpid::List<Input>& inputs, double (*rule)(limpid::Row)) {
  limpid::Random random(1, inputs[0].name);
  limpid::Table table{limpid::Matrix(1500, inputs.size()), limpid::Vector(1500)};
  for (Index row = 0; row < 1500; ++row) {
    limpid::List<double> x;
    for (const Input& input : inputs) x.push_back(std::lerp(input.lowest, input.highest, random.uniform()));
    std::copy(x.begin(), x.end(), &table.data(row, 0));
    table.labels[row] = static_cast<double>(rule(x) + random.normal() > 0);
  }
  limpid::List<std::string> names;
  for (const Input& input : inputs) names.push_back(input.name);
  table.schema = limpid::Schema::named(names);
  return table;
}

/// A weld is faulty if it is made too fast, across too wide a gap or with too little current. Voltage plays no part.
limpid::Table welds() {
  return simulate(
      {{"current", 120, 260}, {"voltage", 18, 30}, {"speed", 3, 12}, {"gap", 0, 3}, {"gas flow", 8, 20}},
      [](limpid::Row x) { return 1.2 * (x[2] - 7.5) + 2.6 * (x[3] - 1.5) - 0.04 * (x[0] - 190) - 0.2 * (x[4] - 14); });
}

/// Arcing in a transformer makes acetylene and hydrogen, and overheating makes ethylene. Methane plays no part.
limpid::Table transformer_gases() {
  return simulate(
      {{"hydrogen", 0, 400}, {"methane", 0, 200}, {"ethane", 0, 100}, {"ethylene", 0, 150}, {"acetylene", 0, 30}},
      [](limpid::Row x) {
        return 0.36 * (x[4] - 15) + 0.02 * (x[0] - 200) + 0.04 * (x[3] - 75) + 0.025 * (x[2] - 50);
      });
}

/// Concrete is strong enough with much cement for its water, and after time to cure.
limpid::Table concrete() {
  return simulate(
      {{"cement", 200, 500}, {"water", 140, 220}, {"slag", 0, 150}, {"aggregate", 900, 1100}, {"age", 3, 90}},
      [](limpid::Row x) { return 6 * ((x[0] + 0.25 * x[2]) / x[1] - 2.1) + 3 * std::log(x[4] / 38); });
}

limpid::Table tumours(const std::filesystem::path& folder) {
  const limpid::Table train = limpid::read_csv(folder / "train.csv", {.label = "benign"});
  const limpid::Table test = limpid::read_csv(folder / "test.csv", train.schema, {.label = "benign"});
  return {(limpid::Matrix(569, 30) << train.data, test.data).finished(),
          (limpid::Vector(569) << train.labels, test.labels).finished(), train.schema};
}

void study(const std::string& field, const limpid::Table& table) {
  std::vector<Index> order = limpid::Random(1, "split").permutation(table.data.rows());
  const auto cut = order.begin() + table.data.rows() * 7 / 10;
  const std::vector<Index> train(order.begin(), cut);
  const std::vector<Index> test(cut, order.end());
  const auto rows = [&](const std::vector<Index>& part) {
    return limpid::Matrix(table.data(part, Eigen::seqN(0, table.data.cols())));
  };

  const limpid::Execution all_cores{.threads = 0};
  const auto forest =
      limpid::fit_random_forest(rows(train), table.labels(train), {.trees = 300, .seed = 1, .execution = all_cores});
  const auto shuffled = limpid::permutation_importance(forest, rows(test), table.labels(test),
                                                       limpid::metrics::accuracy, {.execution = all_cores});
  const limpid::List<double> shap = limpid::mean_absolute(limpid::TreeShap(forest).explain(rows(test), {all_cores}));

  std::cout << std::fixed << std::setprecision(3) << field << ": accuracy " << shuffled.baseline
            << "\n  mean |SHAP|                         loss of accuracy\n";
  const limpid::List<Index> by_shuffle = limpid::largest(shuffled.mean, 5);
  const limpid::List<Index> by_shap = limpid::largest(shap, 5);
  for (Index rank = 0; rank < by_shap.size(); ++rank) {
    std::cout << "  " << shap[by_shap[rank]] << ' ' << std::left << std::setw(29) << table.schema.name(by_shap[rank])
              << std::right << std::setw(6) << shuffled.mean[by_shuffle[rank]] << ' '
              << table.schema.name(by_shuffle[rank]) << '\n';
  }
  std::cout << '\n';
}

}  // namespace

int main() try {
  const std::filesystem::path data = LIMPID_SOURCE_DIR "/examples/data";
  study("Medicine", tumours(data / "tumours"));
  study("Chemistry", limpid::read_csv(data / "wine.csv", {.label = "first cultivar"}));
  study("Manufacturing", welds());
  study("Energy", transformer_gases());
  study("Civil engineering", concrete());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
