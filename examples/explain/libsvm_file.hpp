#pragma once
#include <limpid/io/csv.hpp>
#include <limpid/io/libsvm.hpp>
#include <limpid/local/constraint.hpp>
#include <limpid/models/narrow.hpp>

#include "arguments.hpp"

// The commands take dense rows. Those of a libsvm file become dense block by block, and for very wide trees only in
// the columns that they read.
namespace explain {

/// Returns whether the file of --data, --background or --compare is in the libsvm format.
[[nodiscard]] bool holds_libsvm(const Arguments& arguments, const std::string& path);

/// Returns what the model takes a value for that a libsvm row leaves out: 0 or `missing`.
[[nodiscard]] double absent_value(const limpid::ModelRef& model);

/// The model's columns that a job works on. They are all of them, unless --data is a libsvm file for very wide trees.
class KeptColumns {
 public:
  /// It also refuses the options that do not apply to the kinds of file given. The arguments must outlive it.
  KeptColumns(const Arguments& arguments, const limpid::ModelRef& opened);

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }

  /// Returns the trees on the kept columns, or nothing if all are kept.
  [[nodiscard]] const std::optional<limpid::NarrowModel>& narrow() const { return narrow_; }

  /// Returns the model as its file gave it.
  [[nodiscard]] const limpid::ModelRef& opened() const { return opened_; }

  /// Returns the model that takes the kept columns.
  [[nodiscard]] limpid::ModelRef model() const;

  /// Returns the kept columns, with the changes of --schema.
  [[nodiscard]] limpid::Schema schema() const;

  /// Returns all of the model's columns, with the changes of --schema.
  [[nodiscard]] limpid::Schema full_schema() const;

  /// Returns whether this is the name of a column that is not kept.
  [[nodiscard]] bool has_dropped(const std::string& name) const;

  /// Returns the constraints of --schema on the kept columns.
  [[nodiscard]] limpid::List<limpid::Constraint> constraints() const;

 private:
  const Arguments& arguments_;
  limpid::ModelRef opened_;
  std::optional<limpid::NarrowModel> narrow_;
};

/// Reads a libsvm file as tables of the kept columns.
class LibsvmFile {
 public:
  /// `schema` is for the tables, and `kept` must outlive it.
  LibsvmFile(const std::string& path, const KeptColumns& kept, limpid::Schema schema);

  /// Reads the next rows. Returns false if none remain.
  bool read(limpid::Table& block, limpid::Index rows);

  [[nodiscard]] limpid::Schema schema() const { return schema_; }
  [[nodiscard]] bool has_labels() const { return reader_.has_labels(); }
  [[nodiscard]] std::size_t bytes_read() const { return reader_.bytes_read(); }

 private:
  const KeptColumns& kept_;
  limpid::Schema schema_;
  limpid::LibsvmReader reader_;
  limpid::SparseTable sparse_;
};

}  // namespace explain
