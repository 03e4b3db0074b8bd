#pragma once
#include <limpid/io/csv.hpp>

#include "held_pipes.hpp"
#include "libsvm_file.hpp"
#include "paths.hpp"

namespace explain {

/// Reads the file of --data, --background or --compare block by block. This is the one place that knows the kinds of
/// table file.
class TableFile {
 public:
  /// `schema` gives the kept columns, and the model the classes of any labels. `kept` must outlive it.
  TableFile(const std::string& path, const KeptColumns& kept, const limpid::Schema& schema,
            const limpid::CsvOptions& options)
      : kept_(kept) {
    if (holds_libsvm(kept.arguments(), path)) {
      libsvm_ = std::make_unique<LibsvmFile>(path, kept, schema);
    } else {
      const limpid::Schema columns = kept.narrow() ? kept.full_schema() : schema;
      const limpid::ModelRef model = limpid::described(kept.opened(), {.schema = columns});
      held_ = open_if_held(path);
      csv_ = held_ ? std::make_unique<limpid::CsvReader>(*held_, model, options)
                   : std::make_unique<limpid::CsvReader>(path_of(path), model, options);
    }
  }

  /// Reads the next rows, with any offsets as their last column. Returns false if none remain.
  bool read(limpid::Table& block, limpid::Index rows) {
    if (libsvm_) return libsvm_->read(block, rows);
    if (!csv_->read(block, rows)) return false;
    if (const std::optional<limpid::NarrowModel>& narrow = kept_.narrow()) {
      block.data = narrow->rows(block.data);
      block.schema = kept_.schema();
    }
    if (block.offsets.size() > 0) {
      block.data.conservativeResize(Eigen::NoChange, block.data.cols() + 1);
      block.data.rightCols<1>() = block.offsets;
    }
    return true;
  }

  /// Returns whether the rows bring labels without being asked for them.
  [[nodiscard]] bool has_own_labels() const { return libsvm_ && libsvm_->has_labels(); }

  // These answer as those of `limpid::CsvReader` do.
  [[nodiscard]] limpid::Schema schema() const { return csv_ ? csv_->schema() : libsvm_->schema(); }
  [[nodiscard]] limpid::List<std::string> classes() const {
    return csv_ ? csv_->classes() : limpid::List<std::string>();
  }
  [[nodiscard]] limpid::List<limpid::UnusedColumn> peek_unused(limpid::Index rows) {
    return csv_ ? csv_->peek_unused(rows) : limpid::List<limpid::UnusedColumn>();
  }
  [[nodiscard]] std::size_t bytes_read() const { return csv_ ? csv_->bytes_read() : libsvm_->bytes_read(); }
  [[nodiscard]] limpid::Index first_all_missing_line() const { return csv_ ? csv_->first_all_missing_line() : 0; }

 private:
  const KeptColumns& kept_;
  std::unique_ptr<std::istream> held_;      // This is null unless the file is a pipe that has been read before.
  std::unique_ptr<limpid::CsvReader> csv_;  // Exactly one of these two is set.
  std::unique_ptr<LibsvmFile> libsvm_;
};

}  // namespace explain
