// Builds an ETL file from readable code. Times are in microseconds, and stacks are leaf first.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "nettrace_builder.hpp"

namespace t2s::test {

struct EtlLayout {
  std::size_t pointer_size = 8;
  bool compressed = false;
  std::uint32_t clock_type = 1;
  std::uint32_t buffer_size = 8192;
  std::uint32_t events_lost = 0;
  bool circular = false;  // also stores the buffers in reverse
  bool merged = false;
};

// A greedy encoder, which uses every form of length.
std::string compress_xpress(std::string_view bytes);

class EtlBuilder {
 public:
  explicit EtlBuilder(EtlLayout layout = {}) : layout_(layout) {}

  // These two apply to the events that follow.
  EtlBuilder& at(std::uint64_t time);
  EtlBuilder& on_cpu(std::uint16_t cpu);

  EtlBuilder& kernel(unsigned group, unsigned opcode, const std::string& payload);
  EtlBuilder& clr(bool rundown, std::uint16_t id, std::uint32_t pid, std::uint32_t tid, const std::string& payload);

  struct ModernEvent {
    std::string provider;  // a GUID
    std::uint16_t id = 0;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    std::string payload;
    std::uint64_t activity = 0;
    std::uint8_t opcode = 0;
    std::map<std::uint16_t, std::string> items{};  // by kind
  };
  EtlBuilder& modern(const ModernEvent& event);

  // An event of Microsoft-JScript.
  EtlBuilder& script(std::uint16_t id, std::uint32_t pid, const std::string& payload);
  // An event as version 2 of the .NET runtime logs it, about a method or else a module.
  EtlBuilder& classic_clr(bool is_method, unsigned opcode, std::uint32_t pid, const std::string& payload);

  enum Opcode : std::uint8_t { start = 1, end = 2, alive_at_start = 3, alive_at_end = 4, load = 10 };
  EtlBuilder& process(Opcode opcode, std::uint32_t pid, std::string_view image);
  EtlBuilder& thread(Opcode opcode, std::uint32_t pid, std::uint32_t tid, std::string_view name = {});
  // An image takes 0x10000 bytes.
  EtlBuilder& image(Opcode opcode, std::uint32_t pid, std::uint64_t base, std::string_view path);
  EtlBuilder& pdb(std::uint32_t pid, std::uint64_t base, std::string_view guid, std::uint32_t age,
                  std::string_view path);
  EtlBuilder& interval(unsigned opcode, std::uint32_t microseconds);
  EtlBuilder& sample(std::uint32_t tid, std::uint64_t address, std::uint8_t flags = 0);
  EtlBuilder& counter_interval(unsigned opcode, std::uint16_t counter, std::uint32_t events, std::string_view name);
  EtlBuilder& counter_sample(std::uint32_t tid, std::uint64_t address, std::uint16_t counter);
  enum State : std::uint8_t { ready = 1, standby = 3, terminated = 4, waiting = 5, deferred_ready = 7 };
  EtlBuilder& context_switch(std::uint32_t from_tid, std::uint32_t to_tid, State from_state = waiting);

  struct Owner {
    std::uint64_t time;
    std::uint32_t pid;
    std::uint32_t tid;
  };
  EtlBuilder& stack(Owner owner, const Addresses& addresses);
  EtlBuilder& use_key(Owner owner, bool kernel_half, std::uint64_t key);
  EtlBuilder& define_key(std::uint64_t key, const Addresses& addresses);
  // A sample now, and its whole stack.
  EtlBuilder& sample_with_stack(std::uint32_t pid, std::uint32_t tid, const Addresses& addresses);

  [[nodiscard]] std::uint64_t kernel_base() const {
    return layout_.pointer_size == 8 ? 0xFFFFF80000000000 : 0x80000000;
  }
  std::string finish();
  // For a file too large to hold: the header comes first, and then each buffer as it fills.
  void stream_to(std::function<void(const std::string&)> write);

 private:
  [[nodiscard]] std::uint64_t ticks(std::uint64_t time) const;
  [[nodiscard]] std::string pointers(const Addresses& addresses) const;
  [[nodiscard]] std::string header_buffer(std::size_t buffer_count) const;
  [[nodiscard]] std::string buffer(const std::string& area, std::uint16_t cpu, bool is_header) const;
  EtlBuilder& modern(const std::string& provider, std::uint16_t id, std::uint32_t pid, std::uint32_t tid,
                     const std::string& payload);
  EtlBuilder& classic(const std::string& event_class, unsigned opcode, std::uint32_t pid, const std::string& payload);
  EtlBuilder& add(std::string event);
  void flush(std::uint16_t cpu);

  EtlLayout layout_;
  std::uint64_t now_ = 0;
  std::uint16_t cpu_ = 0;
  std::map<std::uint16_t, std::string> areas_;
  std::vector<std::string> buffers_;
  std::function<void(const std::string&)> write_;
};

// Process 10 with thread 11, the kernel, and the images a.dll at 0xA0000, b.dll at 0xB0000 and ntdll.dll.
EtlBuilder small_machine(EtlLayout layout = {});
constexpr std::uint64_t in_ntoskrnl = 0xFFFFF80000000000;
constexpr std::uint64_t in_ntdll = 0x70000;

}  // namespace t2s::test
