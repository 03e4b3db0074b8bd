limpid_require(CLI11)

# The commands share most of their templates, which one translation unit compiles once.
file(GLOB explain_sources CONFIGURE_DEPENDS explain/*.cpp)
limpid_add_program(explain ${explain_sources})
target_link_libraries(explain PRIVATE CLI11::CLI11)
set_target_properties(explain PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(explain/main.cpp explain/job.cpp explain/shap_method.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(name demo five_fields credit_service loan_service text_and_image)
  limpid_add_program(${name} ${name}.cpp)
endforeach()

if(TARGET limpid_compiled_onnx)
  target_link_libraries(explain PRIVATE limpid_compiled_onnx)
  target_compile_definitions(explain PRIVATE EXPLAIN_HAS_ONNX)
  limpid_add_program(onnx_network onnx_network.cpp)
  target_link_libraries(onnx_network PRIVATE limpid_compiled_onnx)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  limpid_add_program(mpi_shards mpi_shards.cpp)
  target_link_libraries(mpi_shards PRIVATE MPI::MPI_CXX)
endif()
