// Describes what a .NET program did, by the names of its methods and in milliseconds, and gives the nettrace of it.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nettrace_builder.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

// A stack is written "Shop.Main;System.Threading.Thread.Sleep". Methods of `System` are in the runtime's library.
class DotnetRun {
 public:
  // Where the sampler found a thread.
  enum Code : std::uint8_t { native = 1, managed = 2 };
  // The runtime's numbers.
  enum GcCause : std::uint8_t { small_allocation = 0, induced = 1, large_allocation = 4 };
  enum PoolCause : std::uint8_t { climbing = 3, starving = 6, blocking = 8 };

  // One sample each millisecond.
  DotnetRun& stays(std::uint64_t thread, unsigned from, unsigned to, std::string_view stack, Code code = managed) {
    const Addresses addresses = addresses_of(stack);
    for (unsigned time = from; time < to; ++time) {
      steps_.emplace(time * 1000, [=](NettraceBuilder& trace) {
        trace.event({"Microsoft-DotNETCore-SampleProfiler", 0}, thread, std::uint64_t{time} * 1000,
                    ByteWriter().u32(code).str(), addresses);
      });
    }
    return *this;
  }

  DotnetRun& collects(std::uint64_t thread, unsigned from, unsigned to, unsigned generation, GcCause cause) {
    const std::string number = ByteWriter().u32(++collections_).str();
    event(9, thread, from, ByteWriter().u32(1).u32(0).u16(0).str()).event(8, thread, from, "");
    event(1, thread, from, ByteWriter().bytes(number).u32(generation).u32(cause).u32(0).u16(0).str());
    return event(2, thread, to, number).event(7, thread, to, "").event(3, thread, to, "");
  }

  DotnetRun& allocates(std::uint64_t thread, unsigned time, std::string_view stack, std::string_view type,
                       std::uint64_t bytes, bool large = false) {
    std::string payload = tick_payload(bytes, type);
    payload[4] = large ? 1 : 0;
    return event(10, thread, time, payload, stack);
  }

  DotnetRun& compiles(std::uint64_t thread, unsigned from, unsigned to, std::string_view method) {
    const std::uint64_t address = 0x900000 + 0x100 * ++compilations_;
    const std::string names = utf16z("Compiled") + utf16z(method) + utf16z("void  ()");
    event(145, thread, from, ByteWriter().u64(address).u64(1).u32(0).u32(0).bytes(names).u16(0).str());
    return event(143, thread, to, method_payload(address, 0x100, "Compiled", method));
  }

  DotnetRun& throws(std::uint64_t thread, unsigned time, std::string_view stack, std::string_view type) {
    return event(80, thread, time, utf16z(type), stack);
  }

  DotnetRun& contends(std::uint64_t thread, unsigned from, unsigned to, std::string_view stack, std::uint64_t owner) {
    event(81, thread, from, ByteWriter().u8(0).u16(0).u64(0x10C).u64(0).u64(owner).str(), stack);
    return event(91, thread, to, ByteWriter().u8(0).u16(0).str());
  }

  DotnetRun& resizes_pool(unsigned time, unsigned threads, PoolCause cause) {
    return event(55, 77, time, ByteWriter().u64(0).u32(threads).u32(cause).u16(0).str());
  }

  DotnetRun& event(std::uint32_t id, std::uint64_t thread, unsigned time, const std::string& payload,
                   std::string_view stack = {}) {
    const Addresses addresses = addresses_of(stack);
    steps_.emplace(time * 1000, [=](NettraceBuilder& trace) {
      trace.event({NettraceBuilder::runtime, id}, thread, std::uint64_t{time} * 1000, payload, addresses);
    });
    return *this;
  }

  [[nodiscard]] std::string nettrace(std::string_view command_line = "/usr/bin/app") const {
    constexpr std::uint64_t library = 2;
    NettraceBuilder trace;
    for (const auto& step : steps_) step.second(trace);
    const std::uint64_t end = steps_.empty() ? 0 : steps_.rbegin()->first;
    for (const auto& [name, address] : methods_) {
      const std::size_t dot = name.rfind('.');
      const std::uint64_t module = name.starts_with("System.") || name.starts_with("Interop") ? library : 1;
      trace.event({NettraceBuilder::rundown, 144}, 1, end,
                  method_payload(address, 0x100, name.substr(0, dot), name.substr(dot + 1), "void  ()", module));
    }
    trace.event({NettraceBuilder::rundown, 154}, 1, end, module_payload(library, "/System.Private.CoreLib.dll"));
    return trace.finish(command_line);
  }

 private:
  Addresses addresses_of(std::string_view stack) {
    Addresses addresses;
    while (!stack.empty()) {
      const std::uint64_t next = 0x1000 + 0x100 * methods_.size();
      addresses.push_back(methods_.try_emplace(std::string(take_until(stack, ';')), next).first->second + 8);
    }
    std::reverse(addresses.begin(), addresses.end());
    return addresses;
  }

  std::multimap<unsigned, std::function<void(NettraceBuilder&)>> steps_;  // by microsecond
  std::map<std::string, std::uint64_t> methods_;
  std::uint64_t collections_ = 0;
  std::uint64_t compilations_ = 0;
};

}  // namespace t2s::test
