#define CATCH_CONFIG_RUNNER
#include "tests/support/catch.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): that ends the program, and so fails the test.
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
