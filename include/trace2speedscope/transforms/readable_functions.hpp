// The readable names of all the functions of one profile. A name comes from its function alone, unless two functions
// would get the same one without being variants of each other. Those are told apart by their file's name and then by
// their order in it: "run (cart.py)", "run (order.py)", "run (order.py #2)".
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/names/readable_name.hpp"

namespace t2s {

class ReadableFunctions {
 public:
  explicit ReadableFunctions(const FrameTable& frames);

  // The frame under its readable name, with no folder in its module or file. A frame that was added to the table
  // afterwards is a marker or a group, and stays as it is. The views last as long as this and the table do.
  [[nodiscard]] Frame operator[](FrameId id) const;

 private:
  void tell_apart(const std::vector<FrameId>& first_frames);
  void restore_managed_positions(const std::vector<FrameId>& first_frames);
  void shorten_files();

  const FrameTable& frames_;
  std::vector<ReadableName> names_;  // by function
  std::map<std::string, std::string, std::less<>> short_files_;
};

}  // namespace t2s
