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
    Eigen::MatrixXd columns(std::min(data.rows(), block_rows), encoder_->columns());
    for (Index first = 0; first < data.rows(); first += block_rows) {
      const Index rows = std::min(block_rows, data.rows() - first);
      encoder_->encode(data.slice(first, rows), columns.data(), 1, columns.rows());
      answers.middleRows(first, rows) = trees_.predict(columns.topRows(rows));
    }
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
  static constexpr Index block_rows = Encoder<>::max_rows;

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
    encoded->encode = [encoder = encoder_](const Matrix& rows, Matrix& out) { encode_rows(*encoder, rows, out); };
    encoded->credited = encoder_->credited();
    encoded->is_columnwise = !encoder_->has_combinations();
    facts.encoded = encoded;
    return facts;
  }

  static void encode_rows(const Encoder<>& encoder, DataView data, Matrix& out) {
    out.resize(data.rows(), encoder.columns());
    for (Index first = 0; first < data.rows(); first += block_rows) {
      encoder.encode(data.slice(first, std::min(block_rows, data.rows() - first)), &out(first, 0), out.cols(), 1);
    }
  }

  std::shared_ptr<const Encoder<>> encoder_;
  TreeEnsemble trees_;
};

}  // namespace limpid::detail::counters
