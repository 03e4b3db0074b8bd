#pragma once
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/text/strings.hpp>

// Names the files that users bring by mistake, and the way from each to a readable one.
namespace limpid::detail::formats {

[[nodiscard]] inline bool starts_with_any(std::string_view bytes, std::initializer_list<std::string_view> signatures) {
  for (const std::string_view signature : signatures) {
    if (bytes.starts_with(signature)) return true;
  }
  return false;
}

/// Before 1.0 this format had no signature. But soon after the start comes the booster's name, and before that its
/// length as eight little-endian bytes, which neither text nor UBJSON can hold.
[[nodiscard]] inline bool is_old_xgboost_binary(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr std::size_t header_bytes = 256;
  if (starts_with_any(bytes, {"binf", "CONFIG-offset:"})) return true;
  for (const std::string_view name :
       {"\6\0\0\0\0\0\0\0gbtree"sv, "\4\0\0\0\0\0\0\0dart"sv, "\10\0\0\0\0\0\0\0gblinear"sv}) {
    if (text::contains(bytes.substr(0, header_bytes), name)) return true;
  }
  return false;
}

/// ONNX has no signature either. Its protobuf starts with field 1, a small version, and then a tag of the producer's
/// name or version, the domain, the model's version, its description, its graph or its operator sets.
[[nodiscard]] inline bool is_onnx(std::string_view bytes) {
  constexpr char latest_version = 64;  // The format was at 11 after eight years.
  constexpr std::string_view second_tags = "\x12\x1a\x22\x28\x32\x3a\x42";
  if (bytes.size() < 3 || bytes[0] != '\x08') return false;
  return bytes[1] > 0 && bytes[1] < latest_version && second_tags.find(bytes[2]) != std::string_view::npos;
}

/// Returns the complaint about a file that is in none of the formats that limpid reads.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] const char* other_file_complaint(std::string_view bytes) {
  if (text::trimmed(bytes).empty()) return "it is empty";

  const bool is_pickle = starts_with_any(bytes, {"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"});  // Protocols 2 to 5.
  if (is_pickle) {
    return "it is a Python pickle or joblib file; for scikit-learn run `python export_sklearn.py model.joblib "
           "model.json`, and for a boosting library load it in Python and call its save_model";
  }
  if (is_onnx(bytes)) {
    return "it is an ONNX model, which needs ONNX Runtime; open it with limpid::OnnxModel from <limpid/onnx.hpp>";
  }
  if (is_old_xgboost_binary(bytes)) {
    return "it is in XGBoost's old binary format (binf), which XGBoost itself reads only up to 3.0; run `pip install "
           "\"xgboost<3.1\"`, and then xgboost.Booster(model_file=path).save_model(\"model.json\")";
  }

  const bool is_text_dump = starts_with_any(bytes, {"booster[", "0:[", "0:leaf"});
  const bool is_json_dump = bytes.starts_with('[') && text::contains(bytes, "\"nodeid\"");
  if (is_text_dump || is_json_dump) {
    return "it is an XGBoost dump, which lacks the base score; save the model with booster.save_model(\"model.json\")";
  }

  const bool is_gzip_zip_bzip2_or_xz = starts_with_any(bytes, {"\x1f\x8b", "PK\x03\x04", "BZh", "\xfd\x37zX"});
  const bool is_zlib = starts_with_any(bytes, {"\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda"});  // At its four levels.
  if (is_gzip_zip_bzip2_or_xz || is_zlib) {
    return "it is compressed; unpack it, or for a joblib file run `python export_sklearn.py model.joblib model.json`";
  }
  if (starts_with_any(bytes, {"\xff\xfe", "\xfe\xff"})) return "it is UTF-16 text; save it as UTF-8";
  if (bytes.starts_with("version https://git-lfs")) return "it is a Git LFS pointer; run `git lfs pull`";
  return "it is not a model that limpid reads: XGBoost JSON or UBJSON, LightGBM text, CatBoost .cbm or JSON, or "
         "limpid's own "
         "JSON";
}

LIMPID_DEFERRED
[[noreturn]] void refuse_other_file(std::string_view bytes) { files::malformed(other_file_complaint(bytes)); }

}  // namespace limpid::detail::formats
