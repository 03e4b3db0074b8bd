#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

#ifdef LIMPID_CATCH_3
#include <catch2/catch_session.hpp>
#endif

int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }  // NOLINT(bugprone-exception-escape)
