limpid_add_program(bench_driver driver.cpp tree_jobs.cpp method_jobs.cpp interface_jobs.cpp)
