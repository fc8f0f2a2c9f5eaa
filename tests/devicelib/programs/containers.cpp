#include "check.h"
#include <algorithm>
#include <any>
#include <atomic>
#include <charconv>
#include <complex>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

int main() {
  std::mt19937 generator(7);
  std::vector<int> values(200);
  std::generate(values.begin(), values.end(), [&] { return generator() % 1000; });
  std::deque<int> queue(values.begin(), values.end());
  std::list<int> list(values.begin(), values.end());
  std::sort(values.begin(), values.end());
  std::stable_sort(queue.begin(), queue.end(), std::greater<>());
  list.sort();
  NUMBER(std::equal(values.begin(), values.end(), queue.rbegin()) && list.back() == values.at(199));
  NUMBER(std::accumulate(values.begin(), values.begin() + 50, 0));

  std::map<std::string, int> ordered;
  std::unordered_map<std::string, int> hashed;
  for (int value : values) {
    std::string key = "a key too long to be stored in place " + std::to_string(value % 7);
    ordered[key] += value;
    hashed[key]++;
  }
  for (auto &[key, sum] : ordered) printf("%s: %d in %d\n", key.c_str(), sum, hashed.at(key));

  std::string text = "12.5 apples";
  REAL(std::stod(text) + std::stoi(text));
  TEXT(text.replace(text.find("apples"), 6, 3, '!').insert(0, std::to_string(0.25)).c_str());
  char digits[32] = "";
  std::to_chars(digits, digits + sizeof digits, 0.1 + 0.2);
  TEXT(digits);

  auto shared = std::make_shared<std::string>("shared");
  std::weak_ptr<std::string> weak = shared;
  std::function<size_t(int)> measure = [shared](int more) { return shared->size() + more; };
  NUMBER(measure(weak.use_count()));
  shared.reset();
  measure = nullptr;
  NUMBER(weak.expired());

  std::variant<int, std::string> either = "variant";
  std::any anything = 2.5;
  TEXT(std::get<std::string>(either).c_str());
  REAL(std::any_cast<double>(anything) + std::optional<int>(3).value());
  NUMBER(std::any_cast<int>(&anything) == nullptr);
  TEXT(std::out_of_range("built but not thrown").what());
  REAL(std::norm(std::complex<double>(1, 2) * std::complex<double>(3, -1)));

  std::atomic<long> counter{1};
  std::recursive_mutex mutex;
  std::lock_guard outer(mutex), inner(mutex);
  NUMBER(counter.fetch_add(2) + 1);
}
