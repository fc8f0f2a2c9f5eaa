// Thread-local variables of every kind, and the order of their destructors, on one thread.
#include <cstdint>
#include <cstdio>
#include <pthread.h>
#include <string>
#include <typeinfo>

struct Noisy {
  const char *name;
  Noisy(const char *name) : name(name) { std::printf("made %s\n", name); }
  virtual ~Noisy() { std::printf("ended %s\n", name); }
};

Noisy global("global");
thread_local Noisy first("first");
thread_local int counter = 41, table[5000] = {1, 2, 3};
thread_local const char *text = "text";
thread_local int *own = &counter;
alignas(256) static thread_local char aligned[3];
static __thread struct { char tag; double values[2]; } mixed = {'m', {1.5, 2.5}};
template <class T> thread_local T each = T(7);
inline std::string &cached() {
  thread_local std::string value(40, 'c');
  return value;
}

int main(int argc, char **) {
  std::puts(first.name);
  thread_local Noisy second("second");
  ++*own, table[argc + 4000] = 9, each<long> += 2, cached() += "!";
  int *chosen = argc > 1 ? &table[1] : &table[2];
  std::printf("%d %d %d %s %d\n", counter, *chosen, table[4001], text, int(uintptr_t(aligned) % 256));
  std::printf("%c %g %ld %d %s\n", mixed.tag, mixed.values[argc], each<long>, each<int>, cached().c_str());
  std::puts(typeid(second).name());
  pthread_key_t key;
  pthread_key_create(&key, nullptr);
  bool was_empty = !pthread_getspecific(key);
  pthread_setspecific(key, text);
  std::printf("%d %s\n", was_empty, (char *)pthread_getspecific(key));
}
