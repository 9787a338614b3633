// The traces of several processes. Each grows in a temporary file, and at the end they become one zip archive, which
// base/recorder_notes.hpp describes.
#pragma once

#include <deque>
#include <string>
#include <utility>

#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

class TraceArchive {
 public:
  explicit TraceArchive(std::string folder) : folder_(std::move(folder)) {}

  // Returns the number of the new member.
  std::size_t open(std::int64_t pid);
  Write writer(std::size_t member);
  // A build starts more processes than we could have files open.
  void close(std::size_t member) { traces_[member].file.close(); }
  // Leaves out a process that ended before it had written its header, and writes nothing if all did.
  void pack(const Write& write);

 private:
  struct Trace {
    Trace(std::int64_t process, const std::string& folder)
        : pid(process), path(folder), file(File::create(path.path())) {}

    std::int64_t pid;
    TemporaryPath path;
    File file;
    std::string header;
  };

  std::string folder_;
  std::deque<Trace> traces_;
};

}  // namespace t2s::record
