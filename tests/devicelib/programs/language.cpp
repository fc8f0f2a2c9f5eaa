// What the compiler itself calls: new and delete, static locals, and run-time types.
#include "check.h"
#include <cstdlib>
#include <new>
#include <typeinfo>

struct Loud {
  const char *name;
  Loud(const char *name = "element") : name(name) { printf("made %s\n", name); }
  ~Loud() { printf("ended %s\n", name); }
};
Loud global("global");
void use_static() { static Loud local("static local"); }

// By-value arguments are built and destroyed in one place, and a callee can move from them.
struct Pinned {
  Pinned *self = this;
  int value = 1;
  Pinned() {}
  Pinned(const Pinned &other) : value(other.value + 1) {}
  ~Pinned() { printf("pinned %d %d\n", self == this, value); }
};
struct Plain { int values[4]; };

struct Taker {
  virtual int take(Plain plain, Pinned pinned) { return plain.values[0]++ + (pinned.value *= 10); }
};

void pass_by_value() {
  Plain plain = {{5}};
  Pinned pinned;
  Taker taker, *volatile opaque = &taker;
  NUMBER(taker.take(plain, pinned));
  NUMBER(opaque->take(plain, Pinned()));
  NUMBER(plain.values[0]);
}

struct alignas(256) Aligned { char byte; };

// A shared virtual base, a repeated base, and a private one.
struct Root { virtual ~Root() {} int root; };
struct Repeated { virtual ~Repeated() {} int repeated; };
struct Secret { virtual ~Secret() {} int secret; };
struct Left : virtual Root, Repeated { int left; };
struct Right : virtual Root, Repeated { int right; };
struct Joined : Left, Right, private Secret { Secret *secret_part() { return this; } };
struct Last : Joined { int last; };
struct One : Left {};
struct Two : Left {};
struct Twice : One, Two {};

template <class To, class From> void cast(From *from) {
  From *volatile opaque = from;
  To *to = dynamic_cast<To *>(opaque);
  if (to) printf(" %td", (char *)to - (char *)dynamic_cast<void *>(opaque));
  else printf(" null");
}

template <class... To, class From> void casts(From *from) {
  printf("%s as %s:", typeid(*from).name(), typeid(From).name());
  (cast<To>(from), ...);
  putchar('\n');
}

template <class From> void casts_to_all(From *from) {
  casts<Root, Repeated, Secret, Left, Right, Joined, Last, One, Two, Twice>(from);
}

int main() {
  pass_by_value();
  use_static();
  atexit([] { puts("atexit"); });
  use_static();
  delete new Loud("new");
  delete[] new Loud[2];
  Aligned *volatile aligned = new Aligned[3];
  NUMBER((uintptr_t)aligned % 256);
  delete[] aligned;

  volatile size_t too_much = SIZE_MAX / 2;
  std::set_new_handler([] {
    puts("new handler");
    std::set_new_handler(nullptr);
  });
  NUMBER(operator new(too_much, std::nothrow) == nullptr);

  Left left;
  Last last;
  Twice twice;
  casts_to_all<Root>(&left);
  casts_to_all<Repeated>(&left);
  casts_to_all<Root>(&last);
  casts_to_all<Right>(&last);
  casts_to_all<Repeated>(static_cast<Left *>(&last));
  casts_to_all<Repeated>(static_cast<Right *>(&last));
  casts_to_all<Secret>(last.secret_part());
  casts_to_all<Root>(&twice);
  casts_to_all<Repeated>(static_cast<Two *>(&twice));
  printf("%s %s %s\n", typeid(int).name(), typeid(const char *).name(), typeid(Left **).name());
  NUMBER(typeid(*static_cast<Root *>(&last)) == typeid(Last));

  try {
    Loud scoped("in a try block");
    use_static();
  } catch (...) {
    puts("caught");
  }
}
