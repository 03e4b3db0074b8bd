// Explains two toy models, of a text and of an image. Writes text.svg and image.svg to the folder given, or here.
#include <iostream>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <map>

namespace {

double sigmoid(double score) { return 1 / (1 + std::exp(-score)); }

/// Returns the probability that a review is favourable. "not" turns the next word of feeling around.
double sentiment(const std::string& review) {
  const std::map<std::string, double> feelings{{"lovely", 1.6}, {"friendly", 1.1}, {"clean", 0.8}, {"noisy", -1.3}};
  double score = 0;
  double sign = 1;
  for (const limpid::Token& token : limpid::words_of(review)) {
    const std::string word(review.begin() + token.start, review.begin() + token.start + token.length);
    if (word == "not") sign = -1;
    if (!feelings.contains(word)) continue;
    score += sign * feelings.at(word);
    sign = 1;
  }
  return sigmoid(score);
}

void explain_text(const std::filesystem::path& picture_file) {
  const std::string review = "A lovely view and friendly staff, but the room was not clean and the street was noisy.";
  const limpid::ShapValues words = limpid::partition_shap(limpid::text_game(sentiment, review));
  std::cout << limpid::contribution_table(words, 0, {}, {}, /*top=*/5) << '\n';
  limpid::write_file(picture_file, limpid::plot::text(words, review));
}

constexpr int side = 48;

/// Returns the pixels of a square image, row after row, with a light of brightness 1 around one place.
limpid::Vector light_at(int row, int column) {
  constexpr double spread = 40;
  limpid::Vector pixels(side * side);
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const int squared_distance = (i - row) * (i - row) + (j - column) * (j - column);
      pixels[i * side + j] = std::exp(-squared_distance / spread);
    }
  }
  return pixels;
}

/// The model looks for light at the top left and for darkness at the bottom right. The picture has three lights.
void explain_image(const std::filesystem::path& picture_file) {
  const limpid::Vector weights = light_at(12, 12) - 0.6 * light_at(36, 36);
  const auto detector = [&](const limpid::Vector& pixels) { return sigmoid(weights.dot(pixels) / 20); };
  const limpid::Values picture = light_at(12, 14) + light_at(34, 36) + light_at(12, 37);
  const auto segments = limpid::Segments::regions(picture, side, side, {.count = 36});
  const limpid::Game game = limpid::image_game(detector, picture, segments, {.fill = {0}});
  const limpid::LimeResult parts = limpid::lime(game, {.samples = 2000, .top = 8});
  const limpid::Index of_first_light = segments.labels[12 * side + 14];
  std::cout << parts << "The light at the top left adds " << parts.contributions[of_first_light] << '\n';
  limpid::write_file(picture_file, limpid::plot::image(parts, picture, segments));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : ".";
  explain_text(folder / "text.svg");
  explain_image(folder / "image.svg");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
