// Splits the name of a .NET method into namespaces, types, the method and its parameters. These are the same method:
//
//     Shop.Repo`1+Row[System.__Canon].Find(int32)     the runtime's events
//     Shop.Repo`1/Row<T_REF>:Find (int)               Mono
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace t2s::names {

struct DotnetIdentifier {
  // The identifier without its generic arity and arguments.
  std::string_view text{};
  std::size_t type_parameters = 0;
  // Whether the notation shows that this is a type, and no namespace or part of the method's name.
  bool is_type = false;
};

struct DotnetPath {
  // There is at least one identifier, and the last is the method.
  std::vector<DotnetIdentifier> identifiers{};
  std::string_view signature{};
  bool is_mono = false;
};

DotnetPath parse_dotnet_path(std::string_view name);

}  // namespace t2s::names
