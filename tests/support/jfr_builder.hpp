// Writes a chunk of a Java Flight Recorder file. Chunks are joined with +.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace t2s::test {

std::string jfr_numbers(std::initializer_list<std::uint64_t> numbers);
std::string jfr_string(std::string_view text);

class JfrChunk {
 public:
  // A tick is a millisecond, so that times read well in tests.
  static constexpr std::uint64_t ticks_per_second = 1000;

  JfrChunk();

  // Each field is "type name"; a * after the type makes it a constant's key, and [] a list.
  void declare(const std::string& type, const std::vector<std::string>& fields);
  std::uint64_t constant(const std::string& type, const std::string& value);
  JfrChunk& raw_event(const std::string& type, const std::string& fields);
  JfrChunk& event(const std::string& type, std::initializer_list<std::uint64_t> fields) {
    return raw_event(type, jfr_numbers(fields));
  }

  std::uint64_t thread(std::string_view name, std::uint64_t os_id, std::uint64_t java_id, bool is_virtual = false);
  std::uint64_t java_class(std::string_view name);
  std::uint64_t word(const std::string& text) { return constant("jdk.types.ThreadState", jfr_string(text)); }
  // Outermost first, each "class method [descriptor [line [type of frame]]]". The class "-" is an empty one.
  std::uint64_t stack(const std::vector<std::string>& frames, bool truncated = false);
  JfrChunk& setting(const std::string& type, std::string_view name, std::string_view value, std::uint64_t time = 0);
  JfrChunk& sample_every(std::string_view period);
  JfrChunk& async_profiler(std::string_view sampled_event);

  // The metadata and the constants go before the events, as the JDK's can, or after them.
  [[nodiscard]] std::string bytes(bool events_first = true) const;

  std::uint64_t start_seconds = 1'700'000'000;

 private:
  struct Type {
    std::uint64_t id;
    std::vector<std::string> fields;
    std::map<std::string, std::uint64_t> constants{};
  };
  [[nodiscard]] std::string metadata() const;
  [[nodiscard]] std::string checkpoint() const;

  std::map<std::string, Type> types_;
  std::string events_;
};

// One of each kind of event that is read.
JfrChunk jfr_specimen();

}  // namespace t2s::test
