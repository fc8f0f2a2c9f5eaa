#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest.h>

#include <string>

TEST_CASE("passes") { CHECK(std::to_string(12) == "12"); }
TEST_CASE("fails") { CHECK(std::string(2, 'a') == "a"); }
