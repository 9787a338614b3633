// The name of a function as its author wrote it, in any language that we read. The result depends on the frame alone,
// and not on the numbers that a compiler hands out or the folder in which the program was built. Any bytes are safe,
// the time is linear in the length of the name, and a name that is already readable stays as it is.
#pragma once

#include <cstdint>
#include <string>

#include "trace2speedscope/model/frame.hpp"

namespace t2s {

struct ReadableName {
  // The short name, with no module.
  std::string name{};
  // What full names append to tell overloads apart. It is empty for a lambda and for a state machine.
  std::string signature{};
  // The position of the function's definition, if the raw name held it. The file may have its folder. A recorder that
  // writes the line being run, such as py-spy, gives only the file.
  std::string file{};
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  // Whether other raw names may rightly share this name: instances of a generic, the lambdas of one method, overloads,
  // clones, or an async method and its stub. Otherwise two frames of one name are one function only at one position.
  bool merges = false;
  // The module that the raw name began with, as in DTrace's "libc`read", if the frame itself has none.
  std::string module{};
};

// Markers, groups and unnamed frames keep their names.
ReadableName readable_name(const Frame& frame);

// Whether the frame is the method that runs the body of a .NET async method or iterator, which is usually MoveNext.
bool is_state_machine_step(const Frame& frame);

}  // namespace t2s
