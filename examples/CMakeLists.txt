limpid_require(CLI11)

# The commands share most of their templates, which one translation unit compiles once.
limpid_add_program(explain explain/main.cpp explain/job.cpp explain/predict.cpp explain/shap.cpp)
target_link_libraries(explain PRIVATE CLI11::CLI11)
set_target_properties(explain PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(explain/main.cpp explain/job.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

limpid_add_program(demo demo.cpp)
