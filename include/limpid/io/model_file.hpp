#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/catboost.hpp>
#include <limpid/detail/formats/lightgbm.hpp>
#include <limpid/detail/formats/own_format.hpp>
#include <limpid/detail/formats/xgboost.hpp>

namespace limpid {
namespace detail::formats {

/// Names the files that users bring by mistake, and the way to a readable one.
[[noreturn]] inline void refuse_format(std::string_view bytes) {
  const auto starts = [&](auto... signatures) { return (bytes.starts_with(signatures) || ...); };
  if (text::trimmed(bytes).empty()) files::malformed("it is empty");
  if (starts("\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05")) {
    files::malformed(
        "it is a Python pickle or joblib file; for scikit-learn run `python export_sklearn.py model.joblib "
        "model.json`, and for a boosting library load it in Python and call its save_model");
  }
  if (starts("CBM1")) {
    files::malformed(
        "it is in CatBoost's binary .cbm format; save it with model.save_model(\"model.json\", format=\"json\")");
  }
  if (starts("binf", "CONFIG-offset:")) {
    files::malformed(
        "it is in XGBoost's old binary format (binf); load it in XGBoost and save it with "
        "booster.save_model(\"model.json\")");
  }
  if (starts("booster[", "0:[", "0:leaf") || (starts("[") && bytes.find("\"nodeid\"") != std::string_view::npos)) {
    files::malformed(
        "it is an XGBoost dump, which lacks the base score; save the model with booster.save_model(\"model.json\")");
  }
  if (starts("\x1f\x8b", "PK\x03\x04", "BZh",
             "\xfd"
             "7zX",
             "\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda")) {
    files::malformed(
        "it is compressed; unpack it, or for a joblib file run `python export_sklearn.py model.joblib model.json`");
  }
  if (starts("\xff\xfe", "\xfe\xff")) files::malformed("it is UTF-16 text; save it as UTF-8");
  if (starts("version https://git-lfs")) files::malformed("it is a Git LFS pointer; run `git lfs pull`");
  files::malformed(
      "it is not a model that limpid reads: XGBoost JSON or UBJSON, LightGBM text, CatBoost JSON, or limpid's own "
      "JSON");
}

LIMPID_DEFERRED
EnsembleParts read_model(std::string_view bytes, const LoadOptions& options) {
  std::string_view text = bytes.substr(bytes.starts_with(text::byte_order_mark) ? text::byte_order_mark.size() : 0);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  if (text.starts_with("tree\n") || text.starts_with("tree\r")) return LightgbmReader(text).read(options);
  if (!text.starts_with('{')) refuse_format(text);

  const bool is_binary = text.size() > 1 && std::string_view("LlIiU$#").find(text[1]) != std::string_view::npos;
  const json::Document root = is_binary ? json::parse_ubjson(bytes) : json::parse_json(bytes);
  if (const json::Document* const learner = root.find("learner")) {
    if (learner->find("learner_train_param") != nullptr) {
      files::malformed("it is XGBoost's configuration, without trees; use save_model, not save_config");
    }
    return XgboostReader(root).read(options);
  }
  if (root.find("features_info") != nullptr) return CatboostReader(root).read(options);
  if (root.text_or("format", "") == own_format_name) return read_own_format(root, options);
  if (root.find("tree_info") != nullptr) {
    files::malformed("it is a LightGBM dump; save the model with booster.save_model(\"model.txt\")");
  }
  refuse_format(text);
}

}  // namespace detail::formats

/// Reads a model from the bytes of its file, and recognises the format by content: XGBoost JSON or UBJSON, LightGBM
/// text, CatBoost JSON, or limpid's own.
/// @throws FileError, with the cause and the way out, for anything that is damaged or cannot be evaluated exactly.
LIMPID_DEFERRED
[[nodiscard]] TreeEnsemble load_model_from_memory(std::string_view bytes, const LoadOptions& options = {}) {
  return detail::files::reading("load_model", "the model in memory",
                                [&] { return TreeEnsemble(detail::formats::read_model(bytes, options)); });
}

/// The same, from a file.
LIMPID_DEFERRED
[[nodiscard]] TreeEnsemble load_model(const std::filesystem::path& path, const LoadOptions& options = {}) {
  return detail::files::reading("load_model", path.string(), [&] {
    return TreeEnsemble(detail::formats::read_model(detail::files::read_file(path), options));
  });
}

/// The model in limpid's own versioned JSON format, which keeps every bit.
[[nodiscard]] inline std::string save_model_to_memory(const TreeEnsemble& model) {
  return detail::formats::write_own_format(model);
}

/// If it fails, an existing file stays as it was.
inline void save_model(const TreeEnsemble& model, const std::filesystem::path& path) {
  write_file(path, save_model_to_memory(model));
}

}  // namespace limpid
