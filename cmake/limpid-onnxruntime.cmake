# Defines the target limpid::onnxruntime if ONNX Runtime is installed. It looks for the files themselves, since the
# runtime's release archives and conda-forge's package do not lay them out as its own CMake package says.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
if(ONNXRUNTIME_INCLUDE_DIR AND ONNXRUNTIME_LIBRARY AND NOT TARGET limpid::onnxruntime)
  add_library(limpid::onnxruntime INTERFACE IMPORTED GLOBAL)
  target_include_directories(limpid::onnxruntime INTERFACE ${ONNXRUNTIME_INCLUDE_DIR})
  target_link_libraries(limpid::onnxruntime INTERFACE ${ONNXRUNTIME_LIBRARY})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # conda-forge's build needs the newer libstdc++ that lies beside it, which the run path finds.
    target_link_options(limpid::onnxruntime INTERFACE LINKER:--allow-shlib-undefined)
  endif()
endif()
