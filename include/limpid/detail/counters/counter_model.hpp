#pragma once
#include <limpid/detail/counters/encoder.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid::detail::counters {

/// Predicts with trees that read an encoder's columns. Copies share both.
LIMPID_DEFERRED
class CounterModel {
 public:
  CounterModel(std::shared_ptr<const Encoder<>> encoder, TreeEnsemble trees)
      : encoder_(std::move(encoder)), trees_(std::move(trees)) {}

  /// Block by block, the encoded columns stay in the cache, and take no memory for the whole batch.
  [[nodiscard]] Matrix predict(DataView data) const {
    Matrix answers(data.rows(), trees_.outputs());
    encode_blocks(*encoder_, data, [&](Index first, const auto& block) {
      answers.middleRows(first, block.rows()) = trees_.predict(block);
    });
    return answers;
  }

  /// Returns the model with all that the methods need to know. `source` has the facts about the user's columns.
  [[nodiscard]] ModelRef with_description(const ModelDescription& source) const {
    ModelDescription facts = description(source);
    if (!trees_.link().is_identity()) {
      const CounterModel raw(encoder_, trees_.margin());
      facts.margin = std::make_shared<const ModelRef>(described(raw, raw.description(source)));
    }
    return described(*this, facts);
  }

 private:
  /// Calls `take(first row, encoded rows)` for each block of the data.
  template <class Take>
  static void encode_blocks(const Encoder<>& encoder, DataView data, const Take& take) {
    constexpr Index block_rows = Encoder<>::max_rows;
    constexpr Index padding = 8;  // Columns a power of two apart would compete for the same lines of the cache.
    Eigen::MatrixXd columns(data.rows() < block_rows ? data.rows() : block_rows + padding, encoder.columns());
    for (Index first = 0; first < data.rows(); first += block_rows) {
      const Index rows = std::min(block_rows, data.rows() - first);
      encoder.encode(data.slice(first, rows), columns.data(), columns.rows());
      take(first, columns.topRows(rows));
    }
  }

  [[nodiscard]] ModelDescription description(const ModelDescription& source) const {
    ModelDescription facts = ModelTraits<TreeEnsemble>::describe(trees_);
    facts.schema = source.schema;
    facts.features = source.schema.size();
    facts.missing_value = source.missing_value;
    facts.trees = {};
    facts.link = std::make_shared<const Link>(trees_.parts().link);
    List<std::int32_t> read = encoder_->columns_read();
    std::sort(read.begin(), read.end());
    facts.reads.clear();
    for (const Index column : read) facts.reads.emplace_back(column);

    const auto encoded = std::make_shared<EncodedTrees>();
    encoded->trees = trees_;
    encoded->encode = [encoder = encoder_](const Matrix& rows, Matrix& out) {
      out.resize(rows.rows(), encoder->columns());
      encode_blocks(*encoder, rows,
                    [&](Index first, const auto& block) { out.middleRows(first, block.rows()) = block; });
    };
    encoded->credited = encoder_->credited();
    encoded->is_columnwise = !encoder_->has_combinations();
    facts.encoded = encoded;
    return facts;
  }

  std::shared_ptr<const Encoder<>> encoder_;
  TreeEnsemble trees_;
};

}  // namespace limpid::detail::counters
