// The names that a PDB's lines and inlined calls refer to by number. Each table is read when it is first needed, and
// every member function throws if that table is damaged.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/symbols/msf_file.hpp"

namespace t2s {

class PdbNames {
 public:
  explicit PdbNames(const MsfFile& file) : file_(file) {}

  // The path of a source file or a module.
  std::string_view string_at(std::uint32_t offset);
  // As a procedure of that function would be named. Empty for an id that the PDB does not have.
  std::string_view function(std::uint32_t id);

 private:
  // The stream of types, or that of ids. A record's number is its place in the stream.
  struct Records {
    std::size_t stream;
    bool is_read = false;
    std::string bytes{};
    std::uint32_t first_number = 0;
    std::vector<std::uint32_t> positions{};
  };
  // The record from its kind on.
  std::optional<ByteCursor> record(Records& records, std::uint32_t number);
  std::string name_of_function(std::uint32_t id);
  std::string name_of_namespace(std::uint32_t id);
  std::string_view name_of_type(std::uint32_t number);

  const MsfFile& file_;
  bool has_read_strings_ = false;
  std::string strings_;
  Records types_{2};
  Records ids_{4};
  std::map<std::uint32_t, std::string> functions_;
  std::size_t name_bytes_ = 0;
};

}  // namespace t2s
