#pragma once
// Results as text, JSON, CSV, SVG and HTML. Needs nlohmann_json: link the CMake target limpid::io.
#include <limpid/io/file.hpp>
#include <limpid/report/comparison_results.hpp>
#include <limpid/report/faithfulness.hpp>
#include <limpid/report/plot/bars.hpp>
#include <limpid/report/plot/beeswarm.hpp>
#include <limpid/report/plot/comparisons.hpp>
#include <limpid/report/plot/curves.hpp>
#include <limpid/report/plot/distribution.hpp>
#include <limpid/report/plot/heat_maps.hpp>
#include <limpid/report/plot/saliency.hpp>
#include <limpid/report/plot/segments.hpp>
#include <limpid/report/profile_results.hpp>
#include <limpid/report/result_writer.hpp>
#include <limpid/report/results.hpp>
#include <limpid/report/segment_results.hpp>
#include <limpid/report/validation_report.hpp>
