// Each program has cases, and its first argument names the one to run.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define CHECK(condition) ((condition) ? void() : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(3)))
#define OK(call) CHECK((call) == 0)
#define CASE(name)                                        \
  static void name##_case();                              \
  static bool name##_listed = cases[#name] = name##_case; \
  static void name##_case()

static std::map<std::string, void (*)()> cases;

int main(int, char **words) { cases.at(words[1])(); }
