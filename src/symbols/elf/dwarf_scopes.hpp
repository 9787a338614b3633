// The namespaces and types around a function. GCC records no mangled name for a function that cannot be seen outside
// its file, such as a lambda or a template that is given one, and `operator()` alone tells a reader nothing.
#pragma once

#include <elfutils/libdw.h>

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace t2s::elf {

class DwarfScopes {
 public:
  struct Scopes {
    // The innermost function around it that has a mangled name, if any.
    std::string_view outer_function;
    // What lies between that and the function's own name, such as "{lambda()#1}::".
    std::string path;
  };

  const Scopes& of(Dwarf_Die function);

 private:
  std::vector<Dwarf_Die> parents_of(Dwarf_Die entry);

  // Both are keyed by where an entry lies in memory.
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
  std::unordered_map<const void*, Scopes> scopes_;
};

}  // namespace t2s::elf
