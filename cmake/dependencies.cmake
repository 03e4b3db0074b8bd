# Each dependency: its target, its Debian package, the folder of its headers, a pinned archive and its hash.
set(limpid_Eigen3 Eigen3::Eigen libeigen3-dev .
    https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
    8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
set(limpid_nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev include
    https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
    d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d)
set(limpid_Catch2 Catch2::Catch2 catch2 single_include
    https://github.com/catchorg/Catch2/archive/refs/tags/v2.13.10.tar.gz
    d54a712b7b1d7708bc7a819a8e6e47b2fde9536f487b89ccbca295072a7d9943)
set(limpid_CLI11 CLI11::CLI11 libcli11-dev include
    https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
    f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Takes an existing target, then an installed package, then the archive if LIMPID_FETCH allows it.
function(limpid_find package)
  list(POP_FRONT limpid_${package} target debian headers url hash)
  if(NOT TARGET ${target})
    # No version: asking for Eigen 3.4 would skip Eigen 5, and a range would reject 3.4. The headers check it.
    find_package(${package} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target} AND LIMPID_FETCH)
    message(STATUS "limpid: downloading ${package}, which is not installed (on Debian: ${debian})")
    include(FetchContent)
    string(TOLOWER ${package} name)
    # All four are header-only, so their own builds stay out of this one.
    FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${hash} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${headers})
  endif()
endfunction()

function(limpid_require package)
  limpid_find(${package})
  list(POP_FRONT limpid_${package} target debian)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "limpid needs ${package}. Install it (on Debian or Ubuntu: apt install ${debian}), "
                        "or let CMake download it with -DLIMPID_FETCH=ON.")
  endif()
endfunction()
