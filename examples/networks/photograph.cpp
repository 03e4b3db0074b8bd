// Shows which regions of a photograph make ResNet-18 name it as it does. docs/networks.md has the steps.
#include <stb_image.h>

#include <iostream>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "picture_network.hpp"

namespace {

using limpid::Index;
using networks::channels;
using networks::side;

/// Returns the middle square of a picture file. Each of its pixels is the mean of those that it covers.
limpid::Vector read_picture(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(stbi_load(path.c_str(), &width, &height, nullptr, channels),
                                                        stbi_image_free);
  if (!bytes) throw std::runtime_error("cannot read the picture " + path + ": " + stbi_failure_reason());
  const Index square = std::min(width, height);
  const auto covered = [&](Index pixel, Index size) {
    const Index first = pixel * square / side;
    return Eigen::seqN((size - square) / 2 + first, std::max<Index>((pixel + 1) * square / side - first, 1));
  };

  constexpr double white = 255;
  using Plane = Eigen::Matrix<stbi_uc, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  limpid::Vector picture(channels * side * side);
  for (Index c = 0; c < channels; ++c) {
    const auto plane =
        Plane::Map(bytes.get() + c, height, width, Eigen::Stride<Eigen::Dynamic, channels>(channels * width, channels));
    for (Index pixel = 0; pixel < side * side; ++pixel) {
      const auto block = plane(covered(pixel / side, height), covered(pixel % side, width));
      picture[c * side * side + pixel] = block.cast<double>().mean() / white;
    }
  }
  return picture;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: photograph NETWORKS_FOLDER PICTURE PLOT.svg");
  const limpid::Vector picture = read_picture(argv[2]);
  const limpid::OnnxModel network = networks::picture_network(argv[1]);

  const limpid::Matrix chances = network.predict(picture.transpose());
  const limpid::List<Index> leaders = limpid::largest({chances.data(), chances.data() + chances.size()}, 3);
  for (const Index k : leaders) {
    std::cout << limpid::format_number(chances(0, k)) << "  " << network.meaning().classes[k] << '\n';
  }

  const limpid::Segments regions = networks::regions_of(picture);
  const limpid::ImageOptions layout{.channels_first = true, .blur = 32};
  const limpid::Game game = limpid::image_game(network, picture, regions, layout);
  const limpid::ShapValues shap = limpid::partition_shap(game, {.coalitions = 250, .output = leaders[0]});
  std::cout << '\n' << limpid::contribution_table(shap, 0, {}, {}, /*top=*/5, leaders[0]) << '\n';
  limpid::write_file(argv[3], limpid::plot::image(shap, picture, regions, layout, {.output = leaders[0]}));

  const limpid::Faithfulness check = limpid::faithfulness(game, shap, {.steps = 20, .random_orders = 3});
  std::cout << "Deletion area " << limpid::format_number(check.deletion_area) << ", insertion area "
            << limpid::format_number(check.insertion_area) << "; random orders have "
            << limpid::format_number(check.random_area) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
