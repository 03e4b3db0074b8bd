# Settings for limpid's own programs. None of them reach a project that only uses the library.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_library(limpid_program INTERFACE)
target_link_libraries(limpid_program INTERFACE limpid::io)
target_compile_definitions(limpid_program INTERFACE LIMPID_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(NOT MSVC)
  target_compile_options(limpid_program INTERFACE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
endif()

function(limpid_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE limpid_program)
endfunction()
