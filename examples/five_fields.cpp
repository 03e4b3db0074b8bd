// One recipe in five fields: train a forest on 70% of the data, then compare importance with SHAP on the rest.
#include <iomanip>
#include <iostream>
#include <limpid/core/random.hpp>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>

namespace {

using limpid::Index;
using limpid::List;

struct Input {
  std::string name;
  double lowest;
  double highest;
};

/// Returns cases with uniform inputs. The label is whether `rule(inputs)` plus standard normal noise is positive.
limpid::Table simulate(const List<Input>& inputs, double (*rule)(limpid::Row)) {
  constexpr Index cases = 1500;
  List<std::string> names;
  for (const Input& input : inputs) names.push_back(input.name);
  limpid::Table table{.data = limpid::Matrix(cases, inputs.size()),
                      .labels = limpid::Vector(cases),
                      .schema = limpid::Schema::named(names)};
  limpid::Random random(1, names[0]);
  for (Index row = 0; row < cases; ++row) {
    List<double> x;
    for (const Input& input : inputs) x.push_back(std::lerp(input.lowest, input.highest, random.uniform()));
    std::copy(x.begin(), x.end(), &table.data(row, 0));
    table.labels[row] = rule(x) + random.normal() > 0 ? 1 : 0;
  }
  return table;
}

/// A weld is faulty if it is made too fast, across too wide a gap or with too little current. Voltage plays no part.
limpid::Table welds() {
  const auto is_faulty = [](limpid::Row x) {
    enum { current, voltage, speed, gap, gas_flow };
    return 1.2 * (x[speed] - 7.5) + 2.6 * (x[gap] - 1.5) - 0.04 * (x[current] - 190) - 0.2 * (x[gas_flow] - 14);
  };
  return simulate({{"current", 120, 260}, {"voltage", 18, 30}, {"speed", 3, 12}, {"gap", 0, 3}, {"gas flow", 8, 20}},
                  is_faulty);
}

/// Arcing in a transformer makes acetylene and hydrogen, and overheating makes ethylene. Methane plays no part.
limpid::Table transformer_gases() {
  const auto is_faulty = [](limpid::Row x) {
    enum { hydrogen, methane, ethane, ethylene, acetylene };
    return 0.36 * (x[acetylene] - 15) + 0.02 * (x[hydrogen] - 200) + 0.04 * (x[ethylene] - 75) +
           0.025 * (x[ethane] - 50);
  };
  return simulate(
      {{"hydrogen", 0, 400}, {"methane", 0, 200}, {"ethane", 0, 100}, {"ethylene", 0, 150}, {"acetylene", 0, 30}},
      is_faulty);
}

/// Concrete is strong enough with much cement for its water, and after time to cure.
limpid::Table concrete() {
  const auto is_strong = [](limpid::Row x) {
    enum { cement, water, slag, aggregate, age };
    return 6 * ((x[cement] + 0.25 * x[slag]) / x[water] - 2.1) + 3 * std::log(x[age] / 38);
  };
  return simulate(
      {{"cement", 200, 500}, {"water", 140, 220}, {"slag", 0, 150}, {"aggregate", 900, 1100}, {"age", 3, 90}},
      is_strong);
}

limpid::Table tumours(const std::filesystem::path& folder) {
  const limpid::Table train = limpid::read_csv(folder / "train.csv", {.label = "benign"});
  const limpid::Table test = limpid::read_csv(folder / "test.csv", train.schema, {.label = "benign"});
  const Index rows = train.data.rows() + test.data.rows();
  limpid::Table all{
      .data = limpid::Matrix(rows, train.data.cols()), .labels = limpid::Vector(rows), .schema = train.schema};
  all.data << train.data, test.data;
  all.labels << train.labels, test.labels;
  return all;
}

limpid::Table rows_of(const limpid::Table& table, const List<Index>& rows) {
  limpid::Table part{.data = limpid::DataView(table.data).gather(rows), .labels = limpid::Vector(rows.size())};
  for (Index i = 0; i < rows.size(); ++i) part.labels[i] = table.labels[rows[i]];
  return part;
}

/// Prints the leading features by each measure, side by side.
void print_rankings(const limpid::ShapValues& shap, const limpid::Importance& importance) {
  constexpr Index shown = 5;
  const List<double> sizes = limpid::mean_absolute(shap);
  const List<Index> by_shap = limpid::largest(sizes, shown);
  const List<Index> by_shuffle = limpid::largest(importance.mean, shown);
  std::cout << "  mean |SHAP|                         loss of accuracy\n";
  for (Index rank = 0; rank < by_shap.size(); ++rank) {
    const Index left = by_shap[rank];
    const Index right = by_shuffle[rank];
    std::cout << "  " << sizes[left] << ' ' << std::left << std::setw(29) << shap.players[left].name;
    std::cout << std::right << std::setw(6) << importance.mean[right] << ' ' << importance.players[right].name << '\n';
  }
}

void study(const std::string& field, const limpid::Table& table) {
  const List<Index> order = limpid::Random(1, "split").permutation(table.data.rows());
  const auto cut = order.begin() + order.size() * 7 / 10;
  const limpid::Table train = rows_of(table, {order.begin(), cut});
  const limpid::Table test = rows_of(table, {cut, order.end()});

  const limpid::Execution all_cores{.threads = 0};
  const auto forest = limpid::fit_random_forest(
      train.data, train.labels, {.trees = 300, .seed = 1, .schema = table.schema, .execution = all_cores});
  const limpid::Importance importance = limpid::permutation_importance(
      forest, test.data, test.labels, limpid::metrics::accuracy, {.execution = all_cores});
  const limpid::ShapValues shap = limpid::shap_values(forest, test.data, {.execution = all_cores});

  std::cout << std::fixed << std::setprecision(3) << field << ": accuracy " << importance.baseline << '\n';
  print_rankings(shap, importance);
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
