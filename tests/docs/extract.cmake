# Writes the source file OUT, which runner.cpp runs, from the C++ blocks of PAGES: Markdown files, relative to ROOT.
#
# A page is a program, with the umbrella headers and <iostream> included:
# - Its blocks run in order, each in a scope within the one before, so it sees the earlier names and may shadow them.
# - A block with `int main()` is a program of its own.
# - A block with `template <>` stands outside any function, as C++ demands, so its names must be unique among the pages.
# - A `text` block that directly follows is the exact output.
# - A block after the line `<!-- compiled only -->` is not run. Only such blocks directly after it see its names.
# - From `#include <limpid/onnx.hpp>` on, a program runs only where ONNX Runtime was found.
#
# With PRELUDE, a header that declares the names which they use, all blocks stand alone.
cmake_minimum_required(VERSION 3.21)

# Moves the text before `mark` from `rest` into the variable `out`, drops the mark, and advances `line` past both.
function(take_until mark out)
  string(FIND "${rest}" "${mark}" at)
  string(SUBSTRING "${rest}" 0 ${at} taken)
  string(LENGTH "${taken}${mark}" length)
  string(SUBSTRING "${rest}" ${length} -1 rest)
  string(REGEX REPLACE "[^\n]+" "" newlines "${taken}${mark}")
  string(LENGTH "${newlines}" count)
  math(EXPR line "${line} + ${count}")
  set(${out} "${taken}" PARENT_SCOPE)
  set(rest "${rest}" PARENT_SCOPE)
  set(line ${line} PARENT_SCOPE)
endfunction()

set(includes [[
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include "docs/runner.hpp"
]])
if(PRELUDE)
  string(APPEND includes "#include \"${PRELUDE}\"\n")
endif()
set(declarations "")
set(functions "")
set(programs "")
set(count 0)

foreach(page IN LISTS PAGES)
  file(READ ${ROOT}/${page} rest)
  set(line 1)
  set(body "")
  set(closers "")
  set(unrun_closers "")
  while(rest MATCHES "```cpp\n")
    take_until("```cpp\n" prose)
    set(first_line ${line})
    take_until("```" block)

    set(runs true)
    if(prose MATCHES "<!-- compiled only -->\n+$")
      set(runs false)
    elseif(block MATCHES "#include <limpid/onnx.hpp>")
      set(runs docs::has_onnx)
    endif()
    string(REGEX MATCHALL "#include <[^>]*>" headers "${block}")
    foreach(header IN LISTS headers)
      string(APPEND includes "${header}\n")
    endforeach()
    string(REGEX REPLACE "#include <[^\n]*" "" block "${block}")
    set(block "#line ${first_line} \"${ROOT}/${page}\"\n${block}")

    set(begin "docs::begin_block(${first_line});\n")
    set(end "docs::end_block();\n")
    if(rest MATCHES "^\n+```text\n")
      take_until("```text\n" blank_lines)
      take_until("```" output)
      set(end "docs::end_block(R\"output(${output})output\");\n")
    endif()

    math(EXPR count "${count} + 1")
    if(block MATCHES "int main\\(\\)")
      string(REPLACE "int main()" "inline void run()" block "${block}")
      string(APPEND functions "namespace program_${count} {\n${block}}\n")
      string(APPEND programs "{\"${page}\", [] { if constexpr (${runs}) {\n${begin}program_${count}::run();\n${end}} }},\n")
    elseif(block MATCHES "template <>")
      string(APPEND declarations "${block}")
    elseif(PRELUDE)
      string(APPEND functions "void block_${count}() {\n${block}}\n")
    elseif(runs STREQUAL "false")
      string(APPEND body "if constexpr (false) {\n${block}")
      string(APPEND unrun_closers "}")
    else()
      string(APPEND body "${unrun_closers}if constexpr (${runs}) {\n${begin}${block}${end}")
      string(APPEND closers "}")
      set(unrun_closers "")
    endif()
  endwhile()
  if(NOT body STREQUAL "")
    string(APPEND functions "static void page_${count}() {\n${body}${unrun_closers}${closers}}\n")
    string(APPEND programs "{\"${page}\", page_${count}},\n")
  endif()
endforeach()

file(WRITE ${OUT} "${includes}${declarations}${functions}"
                  "std::vector<docs::Program> docs::programs() {\nreturn {\n${programs}};\n}\n")
