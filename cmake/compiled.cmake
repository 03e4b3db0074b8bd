# The compiled part: static libraries with the definitions of every function that is marked LIMPID_ENTRY. limpid's own
# programs always use them, and its public targets do so with -DLIMPID_COMPILED=ON.
include(${CMAKE_CURRENT_LIST_DIR}/layers.cmake)

# Makes a library of one generated source file for each of the given layers.
function(limpid_add_compiled target)
  add_library(${target} STATIC EXCLUDE_FROM_ALL)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  foreach(layer ${ARGN})
    list(TRANSFORM limpid_${layer}_folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/include/limpid/\\0/*_impl.hpp"
         OUTPUT_VARIABLE patterns)
    file(GLOB definitions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${patterns})
    list(TRANSFORM definitions REPLACE ".+" "#include <\\0>\n")
    list(JOIN definitions "" source)
    file(CONFIGURE OUTPUT compiled/${layer}.cpp CONTENT "${source}")
    target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/compiled/${layer}.cpp)
  endforeach()
endfunction()

limpid_add_compiled(limpid_compiled core models global shap local proofs validation)
target_compile_definitions(limpid_compiled PUBLIC LIMPID_COMPILED)
target_link_libraries(limpid_compiled PUBLIC limpid_headers)
set_target_properties(limpid_compiled PROPERTIES OUTPUT_NAME limpid EXPORT_NAME compiled)

if(TARGET nlohmann_json::nlohmann_json)
  limpid_add_compiled(limpid_compiled_io io report)
  target_link_libraries(limpid_compiled_io PUBLIC limpid_compiled PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  set_target_properties(limpid_compiled_io PROPERTIES OUTPUT_NAME limpid-io EXPORT_NAME compiled_io)
endif()

if(TARGET limpid::onnxruntime)
  limpid_add_compiled(limpid_compiled_onnx onnx)
  target_link_libraries(limpid_compiled_onnx PUBLIC limpid_compiled_io PRIVATE limpid::onnxruntime
                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  set_target_properties(limpid_compiled_onnx PROPERTIES OUTPUT_NAME limpid-onnx EXPORT_NAME compiled_onnx)
endif()
