// Explains one text or picture for bench/networks.py, as the examples do. The request and the reply are JSON.
#include <iostream>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/partition.hpp>
#include <nlohmann/json.hpp>

#include "../examples/networks/picture_network.hpp"
#include "../examples/networks/sentiment_network.hpp"

namespace {

using limpid::Index;
using nlohmann::json;

/// Returns the players' values for one output, and the rows that the network was really given.
json explain(const limpid::Game& game, const json& request, Index output) {
  const Index budget = request.at("calls");
  Index calls = 0;
  limpid::Game counted(game.players.size(), [&](const limpid::Matrix& coalitions) -> limpid::Vector {
    calls += coalitions.rows();
    return game.worth().predict(coalitions).col(output);
  });
  counted.hierarchy = game.hierarchy;
  const limpid::ShapValues shap = request.at("method") == "kernel_shap"
                                      ? limpid::kernel_shap(counted, {.coalitions = budget})
                                      : limpid::partition_shap(counted, {.coalitions = budget});
  const auto values = shap.values.row(0);
  return {{"calls", calls}, {"values", std::vector<double>(values.begin(), values.end())}};
}

json explain_text(const json& request) {
  const networks::SentimentNetwork network(request.at("folder").get<std::string>());
  const std::string text = request.at("text");
  json reply = explain(network.game(text), request, 0);
  for (const limpid::Token& word : limpid::words_of(text)) reply["parts"].push_back(word.start);
  return reply;
}

json explain_picture(const json& request) {
  const limpid::OnnxModel network = networks::picture_network(request.at("folder").get<std::string>());
  const std::vector<double> picture = request.at("picture");
  const std::vector<double> fill = request.at("fill");
  const limpid::Segments regions = networks::regions_of(picture);
  const limpid::Game game = limpid::image_game(network, picture, regions, {.channels_first = true, .fill = fill});
  json reply = explain(game, request, request.at("class"));
  reply["parts"] = std::vector<Index>(regions.players());
  return reply;
}

}  // namespace

int main() try {
  const json request = json::parse(std::cin);
  std::cout << (request.contains("text") ? explain_text(request) : explain_picture(request));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
