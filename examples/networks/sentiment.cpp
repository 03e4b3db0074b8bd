// Shows which words make DistilBERT call a text positive or negative. docs/networks.md has the steps.
#include <iostream>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "sentiment_network.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: sentiment NETWORKS_FOLDER TEXT PLOT.svg");
  const networks::SentimentNetwork network(argv[1]);
  const std::string text = argv[2];

  const limpid::Game game = network.game(text);
  const limpid::ShapValues shap = limpid::partition_shap(game, {.coalitions = 250});
  std::cout << limpid::contribution_table(shap, 0, {}, {}, /*top=*/6) << '\n';
  limpid::write_file(argv[3], limpid::plot::text(shap, text));

  const limpid::Faithfulness check = limpid::faithfulness(game, shap, {.steps = 20, .random_orders = 3});
  std::cout << "Deletion area " << limpid::format_number(check.deletion_area) << ", insertion area "
            << limpid::format_number(check.insertion_area) << "; random orders have "
            << limpid::format_number(check.random_area) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
