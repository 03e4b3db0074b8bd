# Added to the project in the mutated copy. Only the engines are optimised, as that gives the least time for building
# and running together.
set(CMAKE_CXX_FLAGS_RELEASE -O0)
add_compile_options(-include ${CMAKE_CURRENT_LIST_DIR}/switch.hpp -w -ferror-limit=0 -fcoverage-mapping -fprofile-instr-generate)
add_link_options(-fprofile-instr-generate -fuse-ld=mold)
cmake_language(DEFER CALL target_compile_options limpid_compiled PRIVATE -O1)
