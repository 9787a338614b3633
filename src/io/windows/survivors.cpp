// Windows has no documented way to read another process's environment, so no survivor is ever found.
#include "trace2speedscope/io/survivors.hpp"

namespace t2s {

bool any_descendant_inherited(std::int64_t /*command_pid*/, std::string_view /*text*/) { return false; }

std::optional<std::int64_t> run_in_background(const std::function<void()>& /*work*/) { return std::nullopt; }

}  // namespace t2s
