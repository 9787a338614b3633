// Which application the `dotnet` host runs: "X" for `dotnet X.dll` and for `dotnet exec [--option value]... X.dll`.
// For any other command the result is empty, so no argument of a program can end up in a name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s {

std::string hosted_application(const std::vector<std::string>& arguments);
// Windows quotes the words that have blanks. Elsewhere the runtime joins them as they are.
std::string hosted_application_in(std::string_view command_line);

}  // namespace t2s
