# Settings for limpid's own programs. None of them reach a project that only uses the library.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(MSVC)
  # The tests hand raw strings to Catch2's macros, which the traditional preprocessor garbles.
  set(limpid_checks /permissive- /Zc:__cplusplus $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
else()
  set(limpid_checks -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
endif()
foreach(library limpid_compiled limpid_compiled_io limpid_compiled_onnx)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE ${limpid_checks})
    set_target_properties(${library} PROPERTIES CXX_EXTENSIONS OFF)
  endif()
endforeach()

# A program that compiles the methods itself, as users' programs do by default.
add_library(limpid_header_only_program INTERFACE)
target_link_libraries(limpid_header_only_program INTERFACE limpid_headers nlohmann_json::nlohmann_json)
target_compile_definitions(limpid_header_only_program INTERFACE LIMPID_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(limpid_header_only_program INTERFACE ${limpid_checks})
if(WIN32)
  # The manifest makes UTF-8 the encoding of a program's arguments and of the paths that it gives as narrow strings.
  set(manifest ${CMAKE_CURRENT_LIST_DIR}/utf8.manifest)
  if(MINGW)
    file(CONFIGURE OUTPUT utf8.rc CONTENT "#pragma code_page(65001)\n1 24 \"${manifest}\"\n")
    set(manifest ${PROJECT_BINARY_DIR}/utf8.rc)
  endif()
  target_sources(limpid_header_only_program INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${manifest}>)
endif()

# A program that links the compiled part, so that all of them share one compilation of the methods.
add_library(limpid_program INTERFACE)
target_link_libraries(limpid_program INTERFACE limpid_header_only_program limpid_compiled_io)

function(limpid_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE limpid_program)
endfunction()
