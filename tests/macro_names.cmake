# Checks that no code of the project at ROOT has a name that a common header defines as a macro. The two that cannot be
# avoided, min and max, are undefined by detail/config.hpp.
cmake_minimum_required(VERSION 3.21)

# tests/platforms.sh compiles everything after MinGW's <windows.h>, so these hold for the tests too.
set(mingw near far pascal cdecl interface hyper NEAR FAR IN OUT OPTIONAL ERROR DELETE CONST VOID ABSOLUTE RELATIVE
          DIFFERENCE TRANSPARENT OPAQUE IGNORE INFINITE TRUE FALSE)
# These are from Microsoft's <windows.h>, <complex.h>, <termios.h>, Objective-C, Qt, and GCC's default dialect.
set(others small I complex B0 ECHO CR0 CR1 NL0 NL1 TAB0 TAB1 nil Nil YES NO signals slots emit foreach forever linux unix)
# These are macros only before a parenthesis. They are from <sys/types.h>, <sys/param.h> and Apple's <AssertMacros.h>.
set(calls major minor makedev howmany roundup setbit clrbit isset check verify require)

function(forbid folder words_after)
  list(JOIN ARGN | names)
  file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/${folder}/*.hpp ${ROOT}/${folder}/*.cpp)
  foreach(source ${sources})
    file(READ ${ROOT}/${source} code)
    # Escapes and characters go first, since they may hold a quote. Then raw strings, strings and comments go.
    string(REGEX REPLACE "\\\\.|'.'" "" code "${code}")
    string(REGEX REPLACE "\\)(js|x)?\"" ")`\"" code "${code}")
    string(REGEX REPLACE "R\"[a-z]*\\([^`]*`\"|\"[^\"\n]*\"|//[^\n]*|/\\*[^*]*\\*/|#include[^\n]*" " " code "${code}")
    if(code MATCHES "[^A-Za-z0-9_](${names})${words_after}")
      message(SEND_ERROR "${source} must not use the name ${CMAKE_MATCH_1}, which some headers define as a macro")
    endif()
  endforeach()
endfunction()

forbid(include "[^A-Za-z0-9_]" ${mingw} ${others})
forbid(include "\\(" ${calls})
forbid(examples "[^A-Za-z0-9_]" ${mingw} ${others})
forbid(tests "[^A-Za-z0-9_]" ${mingw})
