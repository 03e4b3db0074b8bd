#pragma once
#include <filesystem>
#include <limpid/core/errors.hpp>
#include <limpid/io/load_options.hpp>
#include <limpid/models/pipeline.hpp>
#include <string_view>

namespace limpid {

/// Returns the model in any file that limpid reads: all those of `load_model`, CatBoost's with categories, and the
/// pipelines, linear models and calibrated classifiers that `examples/export_sklearn.py` writes.
/// @throws FileError as `load_model` does, and if an exported model does not give the answers that its file records.
LIMPID_ENTRY
[[nodiscard]] Pipeline load_pipeline(const std::filesystem::path& path, const LoadOptions& options = {});

/// Does the same with the bytes of such a file, which the model does not keep.
LIMPID_ENTRY
[[nodiscard]] Pipeline load_pipeline_from_memory(std::string_view bytes, const LoadOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/formats/pipeline_file_impl.hpp>
#endif
