include(CMakeFindDependencyMacro)
find_dependency(Threads)
if(NOT TARGET Eigen3::Eigen)
  find_dependency(Eigen3 CONFIG)
endif()

# Only limpid::io needs it, and `find_package(limpid COMPONENTS io)` insists on it.
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json CONFIG QUIET)
endif()

if(NOT TARGET limpid::limpid)
  include(${CMAKE_CURRENT_LIST_DIR}/limpid-targets.cmake)
  target_link_libraries(limpid::headers INTERFACE Eigen3::Eigen)
  if(TARGET nlohmann_json::nlohmann_json)
    target_link_libraries(limpid::io INTERFACE nlohmann_json::nlohmann_json)
  endif()
endif()

if(limpid_FIND_REQUIRED_io AND NOT TARGET nlohmann_json::nlohmann_json)
  set(limpid_FOUND FALSE)
  set(limpid_NOT_FOUND_MESSAGE "limpid::io needs nlohmann_json (on Debian or Ubuntu: apt install nlohmann-json3-dev)")
endif()

# limpid::onnx exists wherever ONNX Runtime is found, and `find_package(limpid COMPONENTS onnx)` insists on it.
if(NOT TARGET limpid::onnx AND TARGET nlohmann_json::nlohmann_json AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/limpid-onnx-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/limpid-onnxruntime.cmake)
  if(TARGET limpid::onnxruntime)
    include(${CMAKE_CURRENT_LIST_DIR}/limpid-onnx-targets.cmake)
  endif()
endif()
if(TARGET limpid::onnx)
  set(limpid_onnx_FOUND TRUE)
elseif(limpid_FIND_REQUIRED_onnx)
  set(limpid_FOUND FALSE)
  string(CONCAT limpid_NOT_FOUND_MESSAGE "limpid::onnx needs nlohmann_json and ONNX Runtime, whose folder belongs in "
         "CMAKE_PREFIX_PATH. A limpid with the compiled part must itself have been built with the runtime.")
endif()
