// A fixed amount of work in four stages, and the changes to it that scripts/check-accuracy gives to `check`.
// tests/workloads/gate is the same for .NET.
// Usage: gate_workload same|hot|spread|faster|moved ROUNDS EXTRA
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gate {

using Number = std::uint64_t;

inline __attribute__((always_inline)) Number mix(Number value, int turns) {
  // A leaf that sets up no frame would hide its caller from a walk of the frame pointers.
  asm volatile("" : : "r"(__builtin_frame_address(0)));
  for (int turn = 0; turn < turns; ++turn) value = (value ^ (value >> 29)) * 0x9E3779B97F4A7C15U + 1;
  return value;
}

[[gnu::noinline]] Number checksum(Number seed, int size) { return mix(seed, 2500 * size); }

// The same work as checksum(), under another name and another caller.
[[gnu::noinline]] Number digest(Number seed, int size) { return mix(seed + 1, 2500 * size); }
[[gnu::noinline]] Number seal(Number seed, int size) { return digest(seed, size) + 1; }

[[gnu::noinline]] Number sort_orders(Number seed, int size) {
  std::vector<Number> orders(4000);
  for (int batch = 0; batch < size / 10; ++batch) {
    for (Number& order : orders) order = seed = mix(seed, 1);
    std::sort(orders.begin(), orders.begin() + 400);
    std::nth_element(orders.begin(), orders.begin() + 1000, orders.begin() + 2000);
  }
  return seed + orders.front();
}

[[gnu::noinline]] Number index_names(Number seed, int size) {
  std::unordered_map<std::string, Number> counts;
  for (int name = 0; name < 30 * size; ++name) {
    seed = mix(seed, 1);
    ++counts["customer number " + std::to_string(seed % 500)];
  }
  return seed + counts.size();
}

// Eight leaves, which both render() and validate() call.
#define GATE_FIELD(n) \
  [[gnu::noinline]] Number field_##n(Number seed, int size) { return mix(seed + (n), 150 * size); }
GATE_FIELD(1)
GATE_FIELD(2)
GATE_FIELD(3)
GATE_FIELD(4)
GATE_FIELD(5)
GATE_FIELD(6)
GATE_FIELD(7)
GATE_FIELD(8)

inline __attribute__((always_inline)) Number all_fields(Number seed, int size) {
  for (const auto field : {field_1, field_2, field_3, field_4, field_5, field_6, field_7, field_8})
    seed = field(seed, size);
  return seed;
}

[[gnu::noinline]] Number render(Number seed, int size) { return all_fields(seed, size) + 1; }
[[gnu::noinline]] Number validate(Number seed, int size) { return all_fields(seed, size) + 2; }

// `extra` is the added work of `hot` and `spread`, in hundredths of index_names() and of render().
[[gnu::noinline]] Number serve(Number seed, std::string_view variant, int extra) {
  const int size = 100;
  if (variant == "moved") {
    seed = seal(seed, size);
  } else {
    seed = checksum(seed, variant == "faster" ? size / 2 : size);
  }
  seed = sort_orders(seed, size);
  seed = index_names(seed, variant == "hot" ? size + extra : size);
  seed = render(seed, size);
  return variant == "spread" ? validate(seed, extra) : seed;
}

}  // namespace gate

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  gate::Number seed = 1;
  for (long round = std::strtol(argv[2], nullptr, 10); round > 0; --round)
    seed = gate::serve(seed, argv[1], static_cast<int>(std::strtol(argv[3], nullptr, 10)));
  return seed == 0 ? 1 : 0;
}
