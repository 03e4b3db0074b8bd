#include "support/files.hpp"

namespace {

Index count_files(const TemporaryFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

}  // namespace

TEST_CASE("An output file replaces the old one only when it is committed", "[io]") {
  const TemporaryFolder folder;
  const std::string path = folder.add("out.txt", "old");
  {
    limpid::OutputFile abandoned(path);
    abandoned.stream() << "half";
  }
  CHECK(read_text(path) == "old");
  CHECK(count_files(folder) == 1);

  limpid::OutputFile file(path);
  file.stream() << "new" << std::flush;
  CHECK(read_text(path) == "old");
  file.commit();
  CHECK(read_text(path) == "new");
  CHECK(count_files(folder) == 1);
}

TEST_CASE("Output files that are open together do not share a temporary file", "[io]") {
  const TemporaryFolder folder;
  limpid::OutputFile first(folder.path() / "first");
  limpid::OutputFile second(folder.path() / "second");
  first.stream() << 1;
  second.stream() << 2;
  first.commit();
  second.commit();
  CHECK(read_text(folder.path() / "first") == "1");
  CHECK(read_text(folder.path() / "second") == "2");
}

TEST_CASE("A file that cannot be written is named", "[io]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(limpid::write_file(folder.path() / "absent" / "out.txt", ""),
                    says("cannot write") && says("out.txt"));
}
