#pragma once
// Model files and tables. Needs nlohmann_json: link the CMake target limpid::io.
#include <limpid/io/csv.hpp>
#include <limpid/io/file.hpp>
#include <limpid/io/model_file.hpp>
#include <limpid/io/names.hpp>
#include <limpid/io/schema_file.hpp>
