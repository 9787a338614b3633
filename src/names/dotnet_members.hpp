// The methods behind constructors, properties, events, operators and explicit interface implementations.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::names {

// The member as C# declares it: `get_Total` gives `Total.get`, `op_Addition` gives `operator +`, and `.ctor` gives the
// name of the `type`. Unless the name `is_surely_dotnet`, `get_total` is taken for a method of another language.
std::string dotnet_member_name(std::string_view method, std::string_view type, bool is_surely_dotnet);

// An explicit implementation has the whole name of its interface: Shop.Cart.System.IDisposable.Dispose. This takes the
// names before the method's own and removes the interface's namespace. The first `known_types` of them are known to
// belong to the implementing type.
void shorten_explicit_interface(std::vector<std::string>& owners, std::size_t known_types);

}  // namespace t2s::names
