// Turns an address in a process into a node of the stacks that symbolize() names later.
//
// A process's addresses mean nothing outside it, and a recording of a build has thousands of processes that run the
// same few files. So each file gets one range of a made-up address space that all processes share, and an address
// becomes its offset in that range. Code that has no file, such as a JIT compiler's, is named at once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jit_names.hpp"
#include "mappings.hpp"
#include "readers/perf/frame_namer.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::perf {

// One frame of a sample.
struct Place {
  const Mapping* mapping = nullptr;  // null if nothing was mapped there
  std::uint64_t address = 0;
  bool is_return_address = false;
  bool was_unwound = false;

  // An address inside the call, since a call that never returns can be the last instruction of its function.
  [[nodiscard]] std::uint64_t instruction() const { return address - (is_return_address ? 1 : 0); }
};

class Locator {
 public:
  Locator(ReadContext& context, UnnamedStacks& unnamed, Mappings& mappings, const Listing& companions);

  // Queues this place as the next call of a stack. `time` is as JitNames::find() takes it.
  void call(const Place& place, std::optional<std::uint64_t> time);
  void report() const { namer_.report(context_.diagnostics); }

 private:
  struct Image {
    std::uint64_t part = UINT64_MAX;  // which part of the file, in steps of the size of an image
    bool shows_inlined_calls = false;
    std::uint64_t start = 0;
  };
  void call_in_file(const Place& place);
  void call_named(const MappedFile& file, std::string_view symbol);
  std::uint64_t start_of_image(const MappedFile& file, std::uint64_t part, bool shows_inlined_calls);

  ReadContext& context_;
  UnnamedStacks& unnamed_;
  Mappings& mappings_;
  JitNames jit_names_;
  FrameNamer namer_;
  FrameId unknown_;
  std::vector<Image> last_images_;  // by file
  PairMap<std::uint64_t> image_starts_;
  PairMap<std::vector<FrameId>> named_;  // by file, and by where the symbol's text is
};

}  // namespace t2s::perf
