// Explains two toy models, of a text and of an image. Writes text.svg and image.svg to the folder given, or here.
#include <iostream>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <map>

namespace {

/// The probability that a review is favourable. "not" turns the next word of feeling around.
double sentiment(const std::string& review) {
  const std::map<std::string, double> feelings{{"lovely", 1.6}, {"friendly", 1.1}, {"clean", 0.8}, {"noisy", -1.3}};
  double score = 0;
  double sign = 1;
  for (const limpid::Token& token : limpid::words_of(review)) {
    const std::string word(review.begin() + token.start, review.begin() + token.start + token.length);
    if (word == "not") sign = -1;
    if (feelings.contains(word)) score += std::exchange(sign, 1) * feelings.at(word);
  }
  return 1 / (1 + std::exp(-score));
}

constexpr limpid::Index side = 48;

/// A blob of brightness 1 around (row, column).
limpid::Matrix blob(double row, double column) {
  return limpid::Matrix::NullaryExpr(side, side, [=](limpid::Index i, limpid::Index j) {
    return std::exp(-(std::pow(static_cast<double>(i) - row, 2) + std::pow(static_cast<double>(j) - column, 2)) / 40);
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : ".";

  const std::string review = "A lovely view and friendly staff, but the room was not clean and the street was noisy.";
  const limpid::ShapValues words = limpid::kernel_shap(limpid::text_game(sentiment, review));
  std::cout << limpid::contribution_table(words, 0, {}, {}, 5) << '\n';
  limpid::write_file(folder / "text.svg", limpid::plot::text(words, review));

  // The model looks for light at the top left and for darkness at the bottom right. The picture has three lights.
  const limpid::Vector weights = (blob(12, 12) - 0.6 * blob(36, 36)).reshaped<Eigen::RowMajor>();
  const auto detector = [&](const limpid::Vector& pixels) { return 1 / (1 + std::exp(-weights.dot(pixels) / 20)); };
  const limpid::Values picture = (blob(12, 14) + blob(34, 36) + blob(12, 37)).reshaped<Eigen::RowMajor>();
  const auto segments = limpid::Segments::grid(side, side, 6, 6);
  const limpid::LimeResult parts =
      limpid::lime(limpid::image_game(detector, picture, segments, {.fill = {0}}), {.samples = 2000, .top = 8});
  std::cout << parts;
  limpid::write_file(folder / "image.svg", limpid::plot::image(parts, picture, segments));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
