// Calls that many threads may make at once. The argument picks one.
#include <atomic>
#include <barrier>
#include <charconv>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwchar>
#include <gpuintrin.h>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <regex>
#include <shared_mutex>
#include <sstream>
#include <system_error>

struct Shape { virtual ~Shape() = default; };
struct Square : Shape { int side = 3; };

std::shared_ptr<Shape> shape = std::make_shared<Square>();
std::map<int, int> table;
std::mutex mutex;
std::shared_mutex shared;
std::condition_variable changed;
std::once_flag once;
std::barrier<> everyone(80);
int value, turn;

int main(int, char **words) {
  int own = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  char text[64];
  switch (atoi(words[1])) {
    case 0:
      printf("%*d\n", own % 3, own), fprintf(stderr, "%d\n", own), puts("a"), putchar('b');
      return fwrite("c\n", 1, 2, stdout) != 2 || fflush(stdout) || getchar() != EOF || !feof(stdin);
    case 1:  // each sets an errno that nobody reads
      return own % 2 ? strtol("1", nullptr, 1) : !std::isinf(strtod("1e999", nullptr));
    case 2:
      std::cout << own << ' ' << own / 3.0 << " and " << std::string("so on") << std::endl;
      return !(std::cerr << own << '\n');
    case 3: {
      std::stringstream stream;
      stream << std::setw(9) << std::hex << own << ' ' << 1.5;
      return !(stream >> text) || !std::regex_match(text, std::regex("[0-9a-f]+"));
    }
    case 4: {
      std::weak_ptr<Shape> weak = shape;
      static const std::string greeting(40, 'a');
      std::call_once(once, [] { value = 7; });
      return std::dynamic_pointer_cast<Square>(weak.lock())->side + value != 10 || greeting[39] != 'a';
    }
    case 5: {
      { std::unique_lock writing(shared); table[own] = own; }
      std::shared_lock reading(shared);
      return table.at(own) != own;
    }
    case 6: {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return turn == own / 20; });
      if (++value % 20 == 0) turn++, changed.notify_all();
      return 0;
    }
    case 7:
      if (own == 79) value = 5;
      everyone.arrive_and_wait();
      return value != 5;
    case 8: {
      time_t now = time(nullptr) + own * 100000;
      tm parts;
      strftime(text, sizeof text, "%c", gmtime_r(&now, &parts)), localtime_r(&now, &parts), mktime(&parts);
      std::pmr::vector<int> numbers(own + 1, rand() + lrand48());
      std::to_chars(text, text + sizeof text, own / 7.0);
      atexit([] {});
      return std::make_error_code(std::errc(own % 9 + 1)).message().empty() || getenv("NOT SET") || !strerror(own);
    }
  }
  return 1;
}
