// A program that clang and lld build for Windows without any library. It is never run: only its PDB matters.
#include "shapes.hpp"

namespace shapes {

volatile int sink = 0;

[[gnu::noinline]] int rarely(int value) {
  sink = value;
  return weigh(value) + 1;
}

// The compiler moves the unlikely branch away, so the inlined copy has code in several places.
[[gnu::always_inline]] inline int classify(int value) {
  if (__builtin_expect(static_cast<long>(value == 1234), 0) != 0) {
    sink = rarely(value);
    return detail::scramble(value);
  }
  switch (value % 4) {
    case 0: return weigh(value);
    case 1: return weigh(value + sink) * 2;
    default: return value;
  }
}

[[gnu::noinline]] int total(int count) {
  int sum = 0;
  for (int index = 0; index < count; ++index) {
    sum += classify(index);
    sink = sum;
    sum += classify(sum);
  }
  return sum;
}

}  // namespace shapes

extern "C" int start() { return shapes::total(shapes::sink) + shapes::weigh(shapes::sink); }
