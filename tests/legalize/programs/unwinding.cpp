extern "C" int printf(const char *, ...);

struct Noisy {
  int id;
  ~Noisy() { printf("leaving %d\n", id); }
};

int (*volatile step)(int) = [](int x) { return x * 2; };

int guarded(int x) noexcept {
  Noisy outer{1};
  int result = -1;
  try {
    Noisy inner{2};
    for (int i = 0; i < 3; i++) result += step(x + i);
  } catch (int error) {
    result = error;
  } catch (...) {
    result = step(result);
  }
  return result;
}

int main() { printf("%d\n", guarded(4)); }
