#pragma once
#include <limpid/detail/files/replacement.hpp>
#include <limpid/io/file.hpp>

namespace limpid {

LIMPID_ENTRY
OutputFile::OutputFile(const std::filesystem::path& path)
    : inside_(std::make_shared<detail::files::Replacement<>>(path)) {}

LIMPID_ENTRY
std::ostream& OutputFile::stream() & { return inside_->stream(); }

LIMPID_ENTRY
void OutputFile::commit() { inside_->commit(); }

LIMPID_ENTRY
void write_file(const std::filesystem::path& path, std::string_view bytes) {
  detail::files::Replacement<> file(path);
  file.stream() << bytes;
  file.commit();
}

}  // namespace limpid
