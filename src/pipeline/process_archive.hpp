// The archive that `record --children` keeps: one recording, with a trace for each process.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/listing.hpp"

namespace t2s {

// The traces, if the members are those of such an archive; otherwise none. Other files, such as PDBs, may lie beside
// them.
std::vector<Member> process_traces_among(const std::vector<Member>& members);

// A build has hundreds of processes, and most give the same warnings. Those that differ only in their numbers are told
// once, of the first process that had them.
class ProcessMessages {
 public:
  void add(const std::string& process, const Diagnostics& messages);
  void report(Diagnostics& diagnostics) const;

 private:
  struct Message {
    Diagnostic first;
    std::string first_process;
    std::size_t other_processes = 0;
  };
  std::vector<Message> messages_;
  std::map<std::string, std::size_t> indexes_;  // by the text without its numbers
};

}  // namespace t2s
