// Small pprof profiles, tar archives and zstd streams, written by hand so that they share no code with the readers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "file_builders.hpp"

namespace t2s::test {

// One field of a protobuf message.
std::string number_field(std::uint32_t number, std::uint64_t value);
std::string bytes_field(std::uint32_t number, std::string_view bytes);

class PprofBuilder {
 public:
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  struct Line {
    std::uint64_t function;
    std::uint64_t line = 0;
  };

  // Each type has a name and a unit.
  explicit PprofBuilder(const Pairs& sample_types);

  std::uint64_t text(const std::string& value);
  PprofBuilder& raw(std::string_view fields);
  // It starts at 0x7000, and maps its file from 0x100.
  PprofBuilder& mapping(std::uint64_t id, const std::string& path, const std::string& build_id = {});
  PprofBuilder& function(std::uint64_t id, const std::string& name, const std::string& file = {});
  // The innermost line comes first.
  PprofBuilder& location(std::uint64_t id, const std::vector<Line>& lines, std::uint64_t mapping = 0,
                         std::uint64_t address = 0);
  // A function and a location for each name, with ids from 1.
  PprofBuilder& functions(const std::vector<std::string>& names);
  // The leaf comes first. A label whose value is all digits is written as a number.
  PprofBuilder& sample(const std::vector<std::uint64_t>& locations, const std::vector<std::int64_t>& values,
                       const Pairs& labels = {});

  // The strings come last, as Go writes them.
  [[nodiscard]] std::string bytes() const;

 private:
  std::string fields_;
  std::vector<std::string> strings_{""};
};

// Uses most of the format. Its stacks are app!main;app!work;app!step with 30 ms and app!main;app!work with 10 ms.
std::string pprof_specimen();

// `type` is tar's: '0' for a file, '2' for a symbolic link, 'L' and 'x' for what a long name is kept in.
std::string tar_member(std::string_view name, std::string_view bytes, char type = '0', std::string_view folder = {});
std::string build_tar(const ZipMembers& members);
// One frame of stored blocks.
std::string zstd_frame(std::string_view bytes);

}  // namespace t2s::test
