// All that is known of one frame of a stack, as a flat view. Readers fill one to add a frame to a FrameTable, and every
// later stage gets one back. It owns no text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace t2s {

// Stored profiles hold these by name, so the order is free. Where frames merge, the earliest kind stands for them all.
enum class FrameKind : std::uint8_t {
  managed,  // .NET code
  jit,      // code that another runtime compiled
  native,
  system,  // native code that came with the operating system
  kernel,
  inlined,
  plain,   // from a format that does not say
  group,   // several functions under one name
  marker,  // something other than code; Frame::marker says what
};

enum class Marker : std::uint8_t {
  none,
  // These have names of their own.
  type,  // an allocated object or a thrown exception
  process,
  thread,
  request,  // the root of all the work for a request, or for another start/stop activity
  other,    // another tool's frame in brackets
  // These are named by marker_name().
  no_stack,
  truncated,
  small,
  too_deep,
  gc,         // the runtime has paused the thread for a collection
  jit,        // the thread is compiling a method
  waiting,    // off the CPU, for a reason that is not known
  preempted,  // ready to run, but off the CPU
  lock,
  sleep,
  io,
  awaiting,  // an async method waits, and holds no thread
  idle,      // a pool's thread with no work
};

// "[no stack]" and so on; empty for the markers that have names of their own.
std::string_view marker_name(Marker marker);
// The reverse, for formats that keep nothing but names. Marker::none for any other name.
Marker marker_named(std::string_view name);
// Whether a stack that ends in this marker is not running.
constexpr bool is_wait(Marker marker) { return marker >= Marker::waiting; }

enum class Origin : std::uint8_t;

// The module of an address that lies in none that the trace knows.
constexpr std::string_view unknown_module = "?";

struct Frame {
  // The function. Its name is the recorder's until the projection, and the one to show after it.
  std::string_view name{};
  std::string_view signature{};
  std::string_view module{};
  FrameKind kind = FrameKind::plain;
  Marker marker = Marker::none;
  // False for an address that no symbol covers, whose name is then "module!?".
  bool has_name = true;
  // Whether `name` starts with "module!", as it does in most files that were written before.
  bool name_has_module = false;
  // The parameters of a native function. The raw view has never shown them, so they are not in `signature`.
  std::string_view overload{};
  // Where the function is defined. Lines and columns count from 1, and 0 is unknown.
  std::string_view file{};
  std::uint32_t first_line = 0;
  std::uint32_t column = 0;
  // Whose code it is, once that is settled. Ask origin_of(), which guesses until then.
  std::optional<Origin> origin{};

  // The module's file, where the trace says. The path is never written to an output.
  std::string_view module_path{};
  std::string_view build_id{};

  // The point within the function. An empty `line_file` means `file`.
  std::string_view line_file{};
  std::uint32_t line = 0;
  bool inlined = false;

  [[nodiscard]] bool has_module() const { return !module.empty() && module != unknown_module; }
  [[nodiscard]] std::string_view name_without_module() const {
    return name_has_module ? name.substr(module.size() + 1) : name;
  }
  // module!name(signature)
  [[nodiscard]] std::string full_name() const;
  [[nodiscard]] std::string_view file_of_line() const { return line_file.empty() ? file : line_file; }
};

}  // namespace t2s
