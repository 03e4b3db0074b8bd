#pragma once
#include <limpid/onnx.hpp>
#include <limpid/shap/text_masker.hpp>

#include "lines.hpp"
#include "word_pieces.hpp"

namespace networks {

/// DistilBERT, as a function from texts to the probabilities that they are positive.
class SentimentNetwork {
 public:
  explicit SentimentNetwork(const std::filesystem::path& folder)
      : pieces_(lines_of(folder / "vocabulary.txt")),
        network_(folder / "sentiment.onnx",
                 {.classes = lines_of(folder / "sentiment_classes.txt"), .sizes = {first_length}, .softmax = true}) {}

  /// A row has a text's tokens and then their mask. Both are padded with 0 to the length of the longest text.
  limpid::Matrix operator()(const std::vector<std::string>& texts) const {
    limpid::List<limpid::List<int>> tokens;
    limpid::Index length = 0;
    for (const std::string& text : texts) length = std::max(length, tokens.emplace_back(pieces_(text)).size());
    if (length > most_tokens) throw std::runtime_error("the text has more than the network's 512 tokens; shorten it");
    limpid::Matrix rows = limpid::Matrix::Zero(tokens.size(), 2 * length);
    for (limpid::Index i = 0; i < tokens.size(); ++i) {
      for (limpid::Index j = 0; j < tokens[i].size(); ++j) rows(i, j) = tokens[i][j];
      rows.row(i).segment(length, tokens[i].size()).setOnes();
    }
    return network_.with_sizes({length}).predict(rows);
  }

  /// Returns the game of a text's words, in which the network's own mask stands for an absent one. It refers to this.
  [[nodiscard]] limpid::Game game(const std::string& text) const {
    constexpr limpid::Index batch_rows = 16;  // Larger batches take more memory, and are no faster.
    limpid::Game words =
        limpid::text_game(std::cref(*this), text, {.mask = std::string(WordPieces::mask), .batch_rows = batch_rows});
    words.about.meaning = network_.meaning();
    return words;
  }

 private:
  static constexpr limpid::Index first_length = 4;  // The constructor tries the network, which is quick on short rows.
  static constexpr limpid::Index most_tokens = 512;

  WordPieces pieces_;
  limpid::OnnxModel network_;
};

}  // namespace networks
