# A user's project. run.sh builds it in each way of getting limpid.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
enable_testing()

if(WAY STREQUAL "subdirectory")
  add_subdirectory(${LIMPID_SOURCE} limpid)
elseif(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(limpid GIT_REPOSITORY file://${LIMPID_SOURCE} GIT_TAG ${LIMPID_COMMIT})
  FetchContent_MakeAvailable(limpid)
else()
  find_package(limpid 0.1 REQUIRED COMPONENTS io)  # A request for the first release must stay satisfied.
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE limpid::io)

if(WITH_ONNX)
  find_package(limpid REQUIRED COMPONENTS onnx)
  add_executable(onnx_consumer onnx.cpp)
  target_link_libraries(onnx_consumer PRIVATE limpid::onnx)
endif()
