#pragma once
#include <limpid/io/csv.hpp>

#include "held_pipes.hpp"

namespace explain {

/// Reads the file of --data or --background block by block. This is the one place that knows the kinds of table file.
class TableFile {
 public:
  /// `model` gives the columns to read and the classes of any labels.
  TableFile(const std::string& path, const limpid::ModelRef& model, const limpid::CsvOptions& options)
      : held_(open_if_held(path)),
        csv_(held_ ? limpid::CsvReader(*held_, model, options) : limpid::CsvReader(path, model, options)) {}

  /// Reads the next rows, with any offsets as their last column. Returns false if none remain.
  bool read(limpid::Table& block, limpid::Index rows) {
    if (!csv_.read(block, rows)) return false;
    if (block.offsets.size() > 0) {
      block.data.conservativeResize(Eigen::NoChange, block.data.cols() + 1);
      block.data.rightCols<1>() = block.offsets;
    }
    return true;
  }

  // These answer as those of `limpid::CsvReader` do.
  [[nodiscard]] limpid::Schema schema() const { return csv_.schema(); }
  [[nodiscard]] limpid::List<std::string> classes() const { return csv_.classes(); }
  [[nodiscard]] limpid::List<limpid::UnusedColumn> peek_unused(limpid::Index rows) { return csv_.peek_unused(rows); }
  [[nodiscard]] std::size_t bytes_read() const { return csv_.bytes_read(); }
  [[nodiscard]] limpid::Index first_all_missing_line() const { return csv_.first_all_missing_line(); }

 private:
  std::unique_ptr<std::istream> held_;  // This is null unless the file is a pipe that has been read before.
  limpid::CsvReader csv_;
};

}  // namespace explain
