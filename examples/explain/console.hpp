#pragma once
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdio>

namespace explain {

/// While it lives, a console of Windows shows UTF-8. Standard output keeps its bytes, so it equals the file of --out.
/// The arguments are UTF-8 already, since the program's manifest asks for that.
class Utf8Console {
 public:
  Utf8Console() {
    SetConsoleOutputCP(CP_UTF8);
    static_cast<void>(_setmode(_fileno(stdout), _O_BINARY));
  }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console() { SetConsoleOutputCP(before_); }

 private:
  UINT before_ = GetConsoleOutputCP();
};

}  // namespace explain
#endif
