// The cost of dynamic_cast against a kind tag. Each subject has its own function, which is not inlined.
#include <algorithm>
#include <chrono>
#include <cstdio>

#define SUBJECT __attribute__((noinline)) long

struct Base {
  int kind = 0;
  virtual long step(long n);
};
struct Other { virtual ~Other() {} };
struct Middle : Base {};
struct Leaf : Middle, Other { Leaf() { kind = 1; } };

__attribute__((noinline)) long Base::step(long n) { return n + kind; }

SUBJECT direct(Base *value, long n) { return value->Base::step(n) + 1; }
SUBJECT virtualCall(Base *value, long n) { return value->step(n) + 1; }
SUBJECT tag(Base *value, long n) { return n + (value->kind == 1); }
SUBJECT downcast(Base *value, long n) { return n + (dynamic_cast<Middle *>(value) != nullptr); }
SUBJECT crossCast(Base *value, long n) { return n + (dynamic_cast<Other *>(value) != nullptr); }

// Prints the best time of several rounds, in nanoseconds.
template <long (*subject)(Base *, long)> void measure(const char *name, Base *value) {
  const long count = 5000000;
  double best = 1e9;
  for (int round = 0; round < 9; round++) {
    long n = 0;
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++) {
      // The optimizer must assume that both values changed, so it can neither drop nor hoist the call.
      asm volatile("" : "+r"(value), "+r"(n) : : "memory");
      n = subject(value, n);
    }
    best = std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count);
  }
  std::printf("%s\t%f\n", name, best);
}

int main() {
  Leaf leaf;
  measure<direct>("static", &leaf);
  measure<virtualCall>("vtable", &leaf);
  measure<tag>("tag", &leaf);
  measure<downcast>("class", &leaf);
  measure<crossCast>("general", &leaf);
}
