// What a recording asks the runtime for: the kinds of event that --events names, and the providers behind them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace t2s::record {

struct Provider {
  std::string name;
  std::uint64_t keywords = 0;
  std::uint32_t level = 0;
  std::string arguments{};

  bool operator==(const Provider&) const = default;
};

// The kinds of event for the values of --events and --metric, with the default ones, in a fixed order. Throws a usage
// error for an unknown word, and for a metric that no recording gives.
std::vector<std::string> choose_event_kinds(const std::vector<std::string>& lists, std::string_view metric);

// Reads dotnet-trace's "Name[:Keywords[:Level[:key=value;key=value]]],Name...". Throws a usage error.
std::vector<Provider> parse_providers(std::string_view text);

// The sampler, the names of methods, those kinds of event, and the user's providers. Each name appears once.
// With `may_be_killed`, precompiled methods are named as they are first called, and not only by the rundown.
std::vector<Provider> providers_for(const std::vector<std::string>& kinds, const std::vector<Provider>& further,
                                    bool may_be_killed = false);

}  // namespace t2s::record
