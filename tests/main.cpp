// The tests' main(), compiled only where Catch2 v2 comes without one.
#define CATCH_CONFIG_MAIN
#include "tests/test.hpp"
