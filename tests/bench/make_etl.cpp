// Writes a large ETL file for the benchmark: 64 threads on 8 CPUs, in deep stacks that keep changing, a fifth of them
// in the kernel. Usage: make_etl FILE MEGABYTES
#include <random>

#include "support/etl_builder.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/file.hpp"

namespace {

using t2s::test::Addresses;
using t2s::test::EtlBuilder;

constexpr std::uint32_t pid = 100;
constexpr std::uint32_t thread_count = 64;
constexpr std::uint64_t ntdll = 0x7FF000000000;
constexpr std::uint64_t methods = 0x10000000;
constexpr std::uint64_t method_count = 600;

// Most calls take a usual path and a few branch off.
Addresses varied_stack(std::mt19937_64& random) {
  Addresses stack(16 + random() % 16);
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    const std::uint64_t branch = random() % 40 == 0 ? 1 + random() % 3 : 0;
    stack[depth] = methods + (depth * 17 + branch * 101) % method_count * 0x100 + 0x20;
  }
  stack.back() = ntdll + 0x10;
  return stack;
}

void describe_system(EtlBuilder& trace) {
  trace.interval(73, 1000).process(EtlBuilder::alive_at_start, pid, "service.exe");
  trace.image(EtlBuilder::alive_at_start, 0, trace.kernel_base(), "ntoskrnl.exe")
      .image(EtlBuilder::alive_at_start, pid, ntdll, "ntdll.dll");
  for (std::uint32_t tid = 1; tid <= thread_count; ++tid) trace.thread(EtlBuilder::alive_at_start, pid, tid);
  trace.clr(false, 152, pid, 1, t2s::test::module_payload(1, "Service.dll"));
  for (std::uint64_t number = 0; number < method_count; ++number) {
    trace.clr(false, 143, pid, 1,
              t2s::test::method_payload(methods + number * 0x100, 0x100, "Service.Stage",
                                        t2s::formatted("Handle{}", number)));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  t2s::OutputFile file(argv[1]);
  const std::uint64_t wanted = std::stoull(argv[2]) * 1'000'000;
  std::uint64_t written = 0;
  EtlBuilder trace({8, false, 1, 65536});
  trace.stream_to([&](const std::string& buffer) {
    file.write(buffer);
    written += buffer.size();
  });
  describe_system(trace);
  std::mt19937_64 random(wanted);
  for (std::uint64_t tick = 1; written < wanted; ++tick) {
    for (std::uint16_t cpu = 0; cpu < 8; ++cpu) {
      const auto tid = static_cast<std::uint32_t>(1 + cpu * std::uint64_t{8} + tick / 30 % 8);
      const EtlBuilder::Owner owner{tick * 1000 + cpu, pid, tid};
      const Addresses stack = varied_stack(random);
      const std::uint64_t kernel = trace.kernel_base() + 0x100;
      trace.at(owner.time).on_cpu(cpu);
      if (random() % 5 == 0) {
        trace.sample(tid, kernel).stack(owner, {kernel, kernel + 0x100, kernel + 0x200}).stack(owner, stack);
      } else {
        trace.sample_with_stack(pid, tid, stack);
      }
    }
  }
  trace.finish();
  file.commit();
}
