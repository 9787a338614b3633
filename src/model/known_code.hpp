// The modules, names and folders that are known not to be an application's. To teach origin_of() another library, add a
// word to one of the tables in known_code.cpp.
#pragma once

#include <optional>
#include <string_view>

#include "trace2speedscope/model/origin.hpp"

namespace t2s::known_code {

// The module's name is in lower case.
std::optional<Origin> origin_of_module(std::string_view module);
// The name has no module or return type, and a Java name has dots between its packages.
std::optional<Origin> origin_of_name(std::string_view name);
// The path is that of a source file or a module, on any system.
std::optional<Origin> origin_of_path(std::string_view path);

// Takes the first folder of an import path, such as the `net` of `net/http`.
bool is_go_standard_package(std::string_view root);
// Takes the name after `core::` or `alloc::`. C++ programs have namespaces of those names too, but with other members.
bool is_rust_core_module(std::string_view name);

}  // namespace t2s::known_code
