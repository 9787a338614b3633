#include "runtime_version.hpp"

#include "trace2speedscope/base/format.hpp"

namespace t2s::clr {
namespace {

// A version is four u16: major, minor, build and revision.
namespace information_layout {
constexpr std::size_t product = 2;  // u16
constexpr std::size_t library_version = 4;
constexpr std::size_t engine_version = 12;
}  // namespace information_layout

std::string read_version(ByteCursor fields) {
  const unsigned major_number = fields.u16();
  const unsigned minor_number = fields.u16();
  return formatted("{}.{}.{}", major_number, minor_number, fields.u16());
}

}  // namespace

std::string read_runtime_version(ByteCursor payload) {
  constexpr std::uint16_t framework = 1;
  constexpr std::uint16_t mono = 4;
  const std::uint16_t product = payload.at(information_layout::product).u16();
  if (product == framework)
    return formatted(".NET Framework (CLR {})", read_version(payload.at(information_layout::engine_version)));
  // Before .NET 5 the event does not give the number of the release.
  constexpr std::uint16_t first_numbered = 5;
  const ByteCursor version = payload.at(information_layout::library_version);
  if (ByteCursor(version).u16() < first_numbered) return product == mono ? "Mono" : ".NET Core";
  return formatted(".NET {}{}", read_version(version), product == mono ? " (Mono)" : "");
}

}  // namespace t2s::clr
