// The stacks that events refer to by id. An id lasts until the next sequence point.
#pragma once

#include <optional>
#include <string>

#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::nettrace {

class StackStore {
 public:
  StackStore(AddressStacks& stacks, FrameTable& frames);

  void set_pointer_size(std::size_t size) { pointer_size_ = size; }
  void read_block(ByteCursor content);
  void define(std::uint32_t id, ByteCursor addresses);
  void forget_all();

  // Interns the stack when it is first used. An empty or undefined one is [no stack].
  StackId use(std::uint32_t id);

  [[nodiscard]] std::uint64_t undefined_uses() const { return undefined_uses_; }
  // Whether the stack that was used last is as deep as the runtime records.
  [[nodiscard]] bool last_was_cut() const { return last_was_cut_; }
  // The kernel's stacks have no such limit.
  void set_runtime_depth_limit(bool applies) { depth_limited_ = applies; }

 private:
  struct Slot {
    std::size_t offset = 0;
    std::size_t size = 0;
    std::uint64_t file_offset = 0;
    bool defined = false;
    StackId stack = StackId::root;
  };

  AddressStacks& stacks_;
  StackId no_stack_;
  StackId truncated_;
  std::size_t pointer_size_ = 8;
  bool depth_limited_ = true;
  std::string bytes_;
  PairMap<Slot> slots_;
  std::uint64_t undefined_uses_ = 0;
  bool last_was_cut_ = false;
};

}  // namespace t2s::nettrace
