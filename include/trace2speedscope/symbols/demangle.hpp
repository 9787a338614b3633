// Turns the symbols of C++ and Rust programs into the names that perf prints for them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace t2s {

struct DemangledName {
  // The qualified name, with no return type, parameters or hash.
  std::string name;
  // What tells C++ overloads apart, such as "(int, char const*) const". It is empty for any other symbol.
  std::string parameters;
};

// Demangles Itanium C++ names and legacy Rust names, even those that perf has half demangled. Any other symbol, and one
// that would grow past the limit for a single name, is returned as it is.
//
// A reader keeps one Demangler for all its symbols, because the object also bounds their total cost. The cost is
// counted in bytes, so the same symbols in the same order always have the same outcome.
class Demangler {
 public:
  // Throws Error once the symbols so far have cost far more than those of a real program do.
  DemangledName demangle(std::string_view symbol);
  // For a symbol that comes from a binary and not from perf's text. perf also demangles Rust's v0 names, and leaves the
  // parameters in the name of a thunk.
  DemangledName demangle_as_perf(std::string_view symbol);

 private:
  void check_cost();

  std::uint64_t symbols_ = 0;
  std::uint64_t work_bytes_ = 0;
};

// The name of a single symbol.
std::string demangle(std::string_view symbol);

}  // namespace t2s
