limpid_require(Catch2)

set(headers_dir ${PROJECT_SOURCE_DIR}/include)
# These folders' tests compute much themselves, by enumeration or with an engine's templates.
set(computing_folders detail models shap local proofs)
# These mostly call the compiled part. Without optimisation they compile several times faster, and run nearly as fast.
set(calling_folders core global validation io report edges approved released examples)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC limpid_header_only_program Catch2::Catch2)
target_include_directories(test_main PUBLIC .)
target_compile_definitions(test_main PUBLIC LIMPID_PROGRAM_DIR="$<TARGET_FILE_DIR:explain>")
if(NOT MSVC)
  target_compile_options(test_main PRIVATE -O0)
endif()

# One translation unit per folder, so that Catch2 and Eigen are parsed once for all of its tests.
add_executable(limpid_tests)
foreach(kind computing calling)
  add_library(${kind}_tests OBJECT)
  target_link_libraries(${kind}_tests PRIVATE test_main limpid_program)
  set_target_properties(${kind}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder ${${kind}_folders})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${kind}_tests PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
    add_test(NAME ${folder} COMMAND limpid_tests "[${folder}]")
  endforeach()
endforeach()
target_link_libraries(limpid_tests PRIVATE computing_tests calling_tests test_main limpid_program)
if(NOT MSVC)
  target_compile_options(calling_tests PRIVATE -O0)
endif()

# The kernels once more on plain arrays, as compilers without vector types get them, and at every register width.
add_executable(plain_lanes_tests models/test_predictor.cpp shap/test_tree_paths.cpp)
target_link_libraries(plain_lanes_tests PRIVATE test_main)
target_compile_definitions(plain_lanes_tests PRIVATE LIMPID_PLAIN_LANES)
set_target_properties(plain_lanes_tests PROPERTIES UNITY_BUILD ON)
add_test(NAME plain_lanes COMMAND plain_lanes_tests)

# It replaces operator new, so it is a program of its own.
add_executable(allocation_tests allocations.cpp)
target_link_libraries(allocation_tests PRIVATE test_main limpid_program)
add_test(NAME allocations COMMAND allocation_tests)

if(TARGET limpid_compiled_onnx)
  file(GLOB sources CONFIGURE_DEPENDS onnx/*.cpp)
  add_executable(onnx_tests ${sources})
  target_link_libraries(onnx_tests PRIVATE test_main limpid_program limpid_compiled_onnx)
  set_target_properties(onnx_tests PROPERTIES UNITY_BUILD ON)
  add_dependencies(onnx_tests explain)
  add_test(NAME onnx COMMAND onnx_tests)
  add_test(NAME onnx_network COMMAND onnx_network)
  set_tests_properties(onnx_network PROPERTIES PASS_REGULAR_EXPRESSION "AUC 0\\.99.*= prediction.*The prediction goes from")
endif()
if(TARGET mpi_shards)
  add_test(NAME mpi_shards COMMAND ${CMAKE_COMMAND} -DMPIEXEC=${MPIEXEC_EXECUTABLE} -DPROGRAM=$<TARGET_FILE:mpi_shards>
                                   -P ${CMAKE_CURRENT_SOURCE_DIR}/mpi_shards.cmake)
endif()

# Compiles the C++ blocks of the Markdown files PAGES against `library`, as one unit. docs/extract.cmake gives the rules.
function(limpid_compile_pages target library)
  cmake_parse_arguments(arg "" PRELUDE PAGES ${ARGN})
  list(TRANSFORM arg_PAGES PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  add_custom_command(OUTPUT ${target}.cpp DEPENDS ${paths} docs/extract.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DPAGES=${arg_PAGES}" -DPRELUDE=${arg_PRELUDE} -DOUT=${target}.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.cmake)
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PUBLIC ${library} nlohmann_json::nlohmann_json)
  target_include_directories(${target} PRIVATE .)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# Today's manual is run against the compiled part. The released one is only compiled, and against the headers alone.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/README.md
     ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/internals/*.md)
limpid_compile_pages(docs_code limpid_compiled_io PAGES ${pages})
limpid_compile_pages(released_docs_code limpid_headers PRELUDE released/prelude.hpp PAGES tests/released/manual.md)
if(TARGET limpid_compiled_onnx)
  target_link_libraries(docs_code PUBLIC limpid_compiled_onnx)
  target_compile_definitions(docs_code PUBLIC LIMPID_DOCS_ONNX)
endif()
limpid_add_program(run_docs docs/runner.cpp)
target_link_libraries(run_docs PRIVATE docs_code)
add_test(NAME docs COMMAND run_docs ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/docs_scratch)

# Every header compiles alone, and all of them link together. Both targets are built only on request. The
# public headers are compiled as users get them, with their definitions. The others are compiled as the compiled part sees them,
# and its own build covers the *_impl.hpp.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE ${headers_dir} ${headers_dir}/*.hpp)
if(NOT TARGET limpid::onnxruntime)
  list(FILTER public_headers EXCLUDE REGEX "/onnx[./]")
endif()
set(detail_headers ${public_headers})
list(FILTER public_headers EXCLUDE REGEX "/detail/")
list(FILTER detail_headers INCLUDE REGEX "/detail/")
list(FILTER detail_headers EXCLUDE REGEX "_impl.hpp$")
file(CONFIGURE OUTPUT alone/main.cpp CONTENT "int main() {}\n")
foreach(kind public detail)
  add_executable(${kind}_headers_alone EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/alone/main.cpp)
  target_link_libraries(${kind}_headers_alone PRIVATE $<TARGET_NAME_IF_EXISTS:limpid::onnxruntime>)
  target_precompile_headers(${kind}_headers_alone PRIVATE <Eigen/Core>)
  set_target_properties(${kind}_headers_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  if(NOT MSVC)
    target_compile_options(${kind}_headers_alone PRIVATE -O0)
  endif()
  foreach(header ${${kind}_headers})
    string(MAKE_C_IDENTIFIER ${header} name)
    file(CONFIGURE OUTPUT alone/${name}.cpp CONTENT "#include <${header}>\n")
    target_sources(${kind}_headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${name}.cpp)
  endforeach()
endforeach()
target_link_libraries(public_headers_alone PRIVATE limpid_header_only_program)
target_link_libraries(detail_headers_alone PRIVATE limpid_program)

add_test(NAME include_order COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake)
add_test(NAME macro_names COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                                  -P ${CMAKE_CURRENT_SOURCE_DIR}/macro_names.cmake)

# Each misuse must fail to compile, with the words on the first line of its file.
file(GLOB misuses CONFIGURE_DEPENDS compile_fail/*.cpp)
foreach(source ${misuses})
  get_filename_component(name ${source} NAME_WE)
  add_library(misuse_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(misuse_${name} PRIVATE limpid::io)
  set_target_properties(misuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  file(STRINGS ${source} words LIMIT_COUNT 1)
  string(REPLACE "// Expect: " "" words "${words}")
  add_test(NAME misuse_${name} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target misuse_${name})
  set_tests_properties(misuse_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${words}" RESOURCE_LOCK build LABELS misuse)
endforeach()
target_compile_options(misuse_fast_math PRIVATE $<IF:$<BOOL:${MSVC}>,/fp:fast,-ffast-math>)
