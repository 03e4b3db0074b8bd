# The benchmarks measure the default, header-only build.
add_executable(bench_driver driver.cpp tree_jobs.cpp method_jobs.cpp kernel_jobs.cpp local_jobs.cpp partition_jobs.cpp interface_jobs.cpp sparse_jobs.cpp catboost_jobs.cpp linear_jobs.cpp pipeline_jobs.cpp probability_jobs.cpp proof_jobs.cpp report_jobs.cpp)
set_target_properties(bench_driver PROPERTIES UNITY_BUILD ON)
target_link_libraries(bench_driver PRIVATE limpid_header_only_program)

if(TARGET limpid::onnxruntime AND TARGET PkgConfig::utf8proc)
  add_executable(bench_networks network_driver.cpp)
  target_link_libraries(bench_networks PRIVATE limpid_header_only_program limpid::onnxruntime PkgConfig::utf8proc)
endif()
