#pragma once
#include <filesystem>
#include <limpid/core/errors.hpp>
#include <limpid/io/file.hpp>
#include <limpid/io/load_options.hpp>
#include <limpid/models/ensemble.hpp>
#include <string>
#include <string_view>

// Reads the files of tree models, and writes limpid's own. docs/model-files.md says what is read.
namespace limpid {

/// Returns the model in the file at `path`. It predicts what its library does, link included, its schema has the
/// names, kinds and labels that the file records, and its `meaning()` has the task, the classes and the unit. The
/// format is recognised by content, not by extension:
///
/// | Library | Save the model with |
/// | --- | --- |
/// | XGBoost | `booster.save_model("model.json")` or `"model.ubj"` |
/// | LightGBM | `booster.save_model("model.txt")` |
/// | CatBoost | `model.save_model("model.cbm")`, or as JSON. Combinations of categories need `load_pipeline`. |
/// | scikit-learn | `examples/export_sklearn.py`, which writes limpid's own format |
/// | limpid | `save_model` |
///
/// `load_pipeline` opens these too, and also whole pipelines, linear models and calibrated classifiers.
///
/// @throws FileError, with the cause and the way out, if the file cannot be read, has another format, is damaged, lacks
/// the rounds that `options` asks for, contradicts `options`, or holds a model that cannot be evaluated exactly.
LIMPID_ENTRY
[[nodiscard]] TreeEnsemble load_model(const std::filesystem::path& path, const LoadOptions& options = {});

/// Does the same with the bytes of such a file, which the model does not keep.
LIMPID_ENTRY
[[nodiscard]] TreeEnsemble load_model_from_memory(std::string_view bytes, const LoadOptions& options = {});

/// Writes the model to `path` in limpid's own versioned JSON format, which keeps every bit and which later releases
/// will read. A model from `margin()` is saved without its link.
/// @throws InvalidArgument if a name or a label is not UTF-8, and FileError if the file cannot be written. An existing
/// file then stays as it was.
LIMPID_ENTRY
void save_model(const TreeEnsemble& model, const std::filesystem::path& path);

/// Returns the bytes that `save_model` writes.
/// @throws InvalidArgument if a name or a label is not UTF-8.
LIMPID_ENTRY
[[nodiscard]] std::string save_model_to_memory(const TreeEnsemble& model);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/formats/model_file_impl.hpp>
#endif
