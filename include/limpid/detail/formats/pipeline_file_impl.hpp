#pragma once
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/pipeline_format.hpp>
#include <limpid/io/pipeline_file.hpp>

namespace limpid {

LIMPID_ENTRY
Pipeline load_pipeline(const std::filesystem::path& path, const LoadOptions& options) {
  using namespace detail::formats;
  return detail::files::reading("load_pipeline", detail::files::path_text(path), [&] {
    return as_pipeline(read_any_format(detail::files::read_file(path), options), options);
  });
}

LIMPID_ENTRY
Pipeline load_pipeline_from_memory(std::string_view bytes, const LoadOptions& options) {
  using namespace detail::formats;
  return detail::files::reading("load_pipeline", "the model in memory",
                                [&] { return as_pipeline(read_any_format(bytes, options), options); });
}

}  // namespace limpid
