#pragma once
// Model files, tables and schema files. Link the CMake target limpid::io, which brings nlohmann_json.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <limpid/io/csv.hpp>
#include <limpid/io/file.hpp>
#include <limpid/io/libsvm.hpp>
#include <limpid/io/model_file.hpp>
#include <limpid/io/names.hpp>
#include <limpid/io/pipeline_file.hpp>
#include <limpid/io/schema_file.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")
