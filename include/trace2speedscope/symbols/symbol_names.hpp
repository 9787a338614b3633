// Everything that turns the symbols of compilers and runtimes into names.
#pragma once

#include "trace2speedscope/symbols/demangle.hpp"
#include "trace2speedscope/symbols/dotnet_map_names.hpp"
#include "trace2speedscope/symbols/undecorate_msvc.hpp"
