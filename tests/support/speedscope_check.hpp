// Reads a speedscope file back with none of the product's code, and throws at anything that the viewer would reject.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace t2s::test {

// Weight by stack, written as "root;leaf".
using Stacks = std::map<std::string, std::int64_t>;

struct ParsedProfile {
  std::string name;
  std::string type;
  std::string unit;
  Stacks stacks;
  std::vector<std::string> events;  // "O name 100"
  std::size_t depth = 0;
};

std::vector<ParsedProfile> parse_speedscope(const std::string& json);
Stacks all_stacks(const std::vector<ParsedProfile>& profiles);
std::int64_t total_of(const Stacks& stacks);
// Weight by leaf.
Stacks self_of(const Stacks& stacks);

}  // namespace t2s::test
