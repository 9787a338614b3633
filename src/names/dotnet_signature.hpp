// Parameter lists of .NET methods, in the types of C#.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace t2s::names {

// A trace does not know what the author called type parameters, so this gives `<T>`, `<T1, T2>` and so on.
std::string type_parameter_list(std::size_t count);

struct SignatureContext {
  // How many type parameters the method's type has, together with the types that it is nested in.
  std::size_t type_parameters = 0;
  // The runtime's events write `int` for a native integer. NGen and Mono have notations of their own.
  bool is_from_runtime_events = false;
};

// `(value class System.Nullable`1<int32>,!!0&)` gives `(int?, ref U)`. A method's own type parameters are U, U2 and so
// on, and a type that the runtime gives only as an address is `?`.
std::string csharp_signature(std::string_view signature, SignatureContext context);

}  // namespace t2s::names
