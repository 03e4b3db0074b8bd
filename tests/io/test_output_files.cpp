#include <csignal>

#include "support/files.hpp"
#include "support/fork.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#endif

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

TEST_CASE("A path may have letters of any script, and a message spells it in UTF-8", "[io]") {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / u8"données 数据 🙂.csv";
  limpid::write_file(path, "old");
  limpid::write_file(path, "a,b\r\n1,2\n");
  CHECK(read_text(path) == "a,b\r\n1,2\n");
  CHECK(limpid::read_csv(path).data == Matrix{{1, 2}});
  CHECK_THROWS_WITH(limpid::load_model(path), says("données 数据 🙂.csv"));
  CHECK_THROWS_WITH(limpid::write_file(path / "inside", ""), says("données 数据 🙂.csv"));
}

TEST_CASE("A folder or an empty path cannot be written", "[io]") {
  const TemporaryFolder folder;
  CHECK_THROWS_AS(limpid::write_file(folder.path(), ""), limpid::FileError);
  CHECK_THROWS_AS(limpid::write_file("", ""), limpid::FileError);
}

#ifndef _WIN32  // There, making a link takes a privilege.
TEST_CASE("A file is written through links, even to one that does not exist yet", "[io]") {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder.path() / "inner");
  std::filesystem::create_symlink("../real", folder.path() / "inner/second");
  std::filesystem::create_symlink("inner/second", folder.path() / "first");
  for (const char* const text : {"created", "replaced"}) {
    limpid::write_file(folder.path() / "first", text);
    CHECK(read_text(folder.path() / "real") == text);
    CHECK(std::filesystem::is_symlink(folder.path() / "first"));
    CHECK(std::filesystem::is_symlink(folder.path() / "inner/second"));
  }
  std::filesystem::create_symlink("loop", folder.path() / "loop");
  CHECK_THROWS_AS(limpid::write_file(folder.path() / "loop", ""), limpid::FileError);
}
#endif

TEST_CASE("An output stream can be long, and can go back", "[io]") {
  const TemporaryFolder folder;
  const std::string long_text(300'000, 'x');
  limpid::OutputFile file(folder.path() / "out");
  file.stream() << "ab" << long_text;
  CHECK(file.stream().tellp() == 300'002);
  file.stream().seekp(1) << 'c';
  file.commit();
  CHECK(read_text(folder.path() / "out") == "ac" + long_text);
  CHECK_THROWS_AS(file.commit(), limpid::FileError);
}

#if defined(LIMPID_TEST_FORK) && defined(__linux__)
namespace {

constexpr uid_t nobody = 65534;

/// Runs `work` in a child, and returns its status as `waitpid` gives it. That is 0 if the work returned true.
template <class Work>
int status_of_child(const Work& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    try {
      _exit(work() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// Root may write anywhere, so a child that tests permissions first becomes someone else.
bool give_up_root() { return geteuid() != 0 || (setgid(nobody) == 0 && setuid(nobody) == 0); }

struct stat facts_of(const std::string& path) {
  struct stat facts{};
  REQUIRE(stat(path.c_str(), &facts) == 0);
  return facts;
}

}  // namespace

TEST_CASE("Both names of a file get the new contents, and only on commit", "[io]") {
  const TemporaryFolder folder;
  const std::string path = folder.add("one", "middling");
  std::filesystem::create_hard_link(path, folder.path() / "other");
  const std::string text = GENERATE(as<std::string>(), "", "short", "longer than the old one");
  limpid::OutputFile file(path);
  file.stream() << text << std::flush;
  CHECK(read_text(path) == "middling");
  file.commit();
  CHECK(read_text(path) == text);
  CHECK(read_text(folder.path() / "other") == text);
  CHECK(count_files(folder) == 2);
}

TEST_CASE("Writing to a descriptor's name keeps what its file holds", "[io]") {
  const TemporaryFolder folder;
  const std::string log = folder.add("log", "earlier\n");
  const std::string name =
      GENERATE(as<std::string>(), "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/proc/thread-self/fd/1", "link");
  const int mode = GENERATE(O_APPEND, 0);
  CAPTURE(name, mode);
  std::filesystem::create_symlink("/dev/stdout", folder.path() / "link");
  CHECK(status_of_child([&] {
          dup2(open(log.c_str(), O_WRONLY | mode), STDOUT_FILENO);
          if (mode != O_APPEND) lseek(STDOUT_FILENO, 0, SEEK_END);
          std::fputs("before ", stdout);
          limpid::write_file(folder.path() / name, "result ");
          std::fputs("after", stdout);
          return std::fflush(stdout) == 0;
        }) == 0);
  CHECK(read_text(log) == "earlier\nbefore result after");
}

TEST_CASE("A descriptor that is closed or only reads is refused, and so is a full device", "[io]") {
  const TemporaryFolder folder;
  const std::string input = folder.add("input", "kept");
  const int number = open(input.c_str(), O_RDONLY);
  const std::string name = "/dev/fd/" + std::to_string(number);
  CHECK_THROWS_WITH(limpid::write_file(name, "x"), says(name));
  close(number);
  CHECK_THROWS_WITH(limpid::write_file(name, "x"), says(name));
  CHECK(read_text(input) == "kept");
  CHECK_THROWS_WITH(limpid::write_file("/dev/full", "x"), says("No space"));
}

TEST_CASE("A file keeps its owner, its permissions and its attributes, and a new one follows the umask", "[io]") {
  const TemporaryFolder folder;
  const std::string path = folder.add("out", "old");
  REQUIRE(chmod(path.c_str(), 0640) == 0);
  if (geteuid() == 0) REQUIRE(chown(path.c_str(), nobody, nobody) == 0);
  const bool has_attribute = GENERATE(false, true) && setxattr(path.c_str(), "user.note", "x", 1, 0) == 0;
  const struct stat before = facts_of(path);
  limpid::write_file(path, "new");
  CHECK(read_text(path) == "new");
  CHECK(facts_of(path).st_uid == before.st_uid);
  CHECK(facts_of(path).st_gid == before.st_gid);
  CHECK(facts_of(path).st_mode == before.st_mode);
  CHECK((getxattr(path.c_str(), "user.note", nullptr, 0) == 1) == has_attribute);
  CHECK(count_files(folder) == 1);

  limpid::write_file(folder.path() / "fresh", "");
  CHECK(facts_of(folder.path() / "fresh").st_mode == facts_of(folder.add("plain", "")).st_mode);
}

TEST_CASE("The file's own permissions decide whether it is written, and not its folder's", "[io]") {
  const TemporaryFolder folder;
  const std::string open_file = folder.add("open", "old");
  const std::string locked_file = folder.add("locked", "old");
  REQUIRE(chmod(open_file.c_str(), 0666) == 0);
  REQUIRE(chmod(locked_file.c_str(), 0444) == 0);
  REQUIRE(chmod(folder.path().c_str(), GENERATE(0555U, 0777U, 01777U)) == 0);
  const uid_t owner = facts_of(open_file).st_uid;
  const auto writes = [](const std::string& path) {
    return status_of_child([&] {
             if (!give_up_root()) return false;
             limpid::write_file(path, "new");
             return true;
           }) == 0;
  };
  CHECK(writes(open_file));
  CHECK_FALSE(writes(locked_file));
  REQUIRE(chmod(folder.path().c_str(), 0755) == 0);
  CHECK(read_text(open_file) == "new");
  CHECK(facts_of(open_file).st_uid == owner);
  CHECK(read_text(locked_file) == "old");
  CHECK(count_files(folder) == 2);
}

TEST_CASE("A signal that ends the program leaves the old file, and no other", "[io]") {
  const TemporaryFolder folder;
  const std::string path = folder.add("out", "old");
  const int ending = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const int status = status_of_child([&] {
    limpid::OutputFile old_one(path);
    limpid::OutputFile new_one(folder.path() / "new");
    old_one.stream() << "half" << std::flush;
    new_one.stream() << "half" << std::flush;
    std::signal(ending, SIG_DFL);
    return std::raise(ending) == 0;
  });
  CHECK(WTERMSIG(status) == ending);
  CHECK(read_text(path) == "old");
  CHECK(count_files(folder) == 1);
}

TEST_CASE("A write that finds no room leaves the old file", "[io]") {
  const TemporaryFolder folder;
  const std::string path = folder.add("out", "old");
  const bool has_two_names = GENERATE(false, true);
  if (has_two_names) std::filesystem::create_hard_link(path, folder.path() / "other");
  CHECK(status_of_child([&] {
          limpid::OutputFile file(path);
          file.stream() << std::string(5000, 'x');
          if (has_two_names) file.stream().flush();  // Then it is the copy into the old file that fails.
          std::signal(SIGXFSZ, SIG_IGN);
          const rlimit room{.rlim_cur = 1000, .rlim_max = 1000};
          setrlimit(RLIMIT_FSIZE, &room);
          try {
            file.commit();
          } catch (const limpid::FileError&) {
            return true;
          }
          return false;
        }) == 0);
  CHECK(read_text(path) == "old");
}
#endif
