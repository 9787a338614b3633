#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#include "trace2speedscope/io/system.hpp"

int main(int argc, char** argv) {
  t2s::start_program(argc, argv);
  return Catch::Session().run(argc, argv);
}
