#pragma once
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/any_format.hpp>
#include <limpid/detail/formats/own_format_writer.hpp>
#include <limpid/io/model_file.hpp>

namespace limpid {

LIMPID_ENTRY
TreeEnsemble load_model(const std::filesystem::path& path, const LoadOptions& options) {
  using namespace detail::formats;
  return detail::files::reading("load_model", detail::files::path_text(path), [&] {
    return TreeEnsemble(read_plain_trees(detail::files::read_file(path), options));
  });
}

LIMPID_ENTRY
TreeEnsemble load_model_from_memory(std::string_view bytes, const LoadOptions& options) {
  using namespace detail::formats;
  return detail::files::reading("load_model", "the model in memory",
                                [&] { return TreeEnsemble(read_plain_trees(bytes, options)); });
}

LIMPID_ENTRY
void save_model(const TreeEnsemble& model, const std::filesystem::path& path) {
  write_file(path, save_model_to_memory(model));
}

LIMPID_ENTRY
std::string save_model_to_memory(const TreeEnsemble& model) { return detail::formats::write_own_format(model); }

}  // namespace limpid
