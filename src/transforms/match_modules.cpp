#include "trace2speedscope/transforms/match_modules.hpp"

#include <set>

#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/transforms/projection.hpp"

namespace t2s {
namespace {

// Weights here are sums of inclusive ones, which can pass any integer, and are only compared roughly.
struct ModuleContent {
  std::map<std::string_view, double> functions;
  double weight = 0;
};
using Modules = std::map<std::string_view, ModuleContent>;

Modules modules_of(const StackSource& source) {
  const std::vector<Weight> inclusive = MetricView(source).inclusive_weights();
  std::vector<double> weights(source.frames.size());
  for (std::size_t id = 1; id < inclusive.size(); ++id)
    weights[index_of(source.stacks[id_at<StackId>(id)].frame)] += static_cast<double>(inclusive[id]);
  Modules modules;
  for (std::size_t id = 0; id < weights.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    if (weights[id] == 0 || frame.module.empty()) continue;
    ModuleContent& module = modules[frame.module];
    if (!frame.has_name) continue;
    module.functions[frame.name_without_module()] += weights[id];
    module.weight += weights[id];
  }
  return modules;
}

// Empty for a function that several have, such as `main`: it says nothing.
std::map<std::string_view, std::string_view> owners_among_new(const Modules& before, const Modules& after) {
  std::map<std::string_view, std::string_view> owners;
  for (const auto& [module, content] : after) {
    if (before.contains(module)) continue;
    for (const auto& function : content.functions) {
      if (!owners.emplace(function.first, module).second) owners[function.first] = {};
    }
  }
  return owners;
}

}  // namespace

std::map<std::string, std::string> match_renamed_modules(StackSource& before, const StackSource& after) {
  const Modules old_modules = modules_of(before);
  const Modules new_modules = modules_of(after);
  const auto owners = owners_among_new(old_modules, new_modules);
  struct Shared {
    double old_weight = 0;
    double new_weight = 0;
    std::size_t functions = 0;
  };
  std::map<std::string, std::string> renamed;
  std::set<std::string_view> taken;
  for (const auto& [module, content] : old_modules) {
    if (new_modules.contains(module)) continue;
    std::map<std::string_view, Shared> candidates;
    for (const auto& [function, weight] : content.functions) {
      const auto owner = owners.find(function);
      if (owner == owners.end() || owner->second.empty()) continue;
      Shared& shared = candidates[owner->second];
      shared = {shared.old_weight + weight, shared.new_weight + new_modules.at(owner->second).functions.at(function),
                shared.functions + 1};
    }
    for (const auto& [other, shared] : candidates) {
      const bool fits = shared.functions > 1 && 2 * shared.old_weight > content.weight &&
                        2 * shared.new_weight > new_modules.at(other).weight;
      if (fits && taken.insert(other).second) renamed.emplace(module, other);
    }
  }
  if (renamed.empty()) return renamed;
  map_frames(before, [&](FrameId /*id*/, Frame frame, std::string& buffer) {
    const auto found = renamed.find(std::string(frame.module));
    if (found == renamed.end()) return frame;
    if (frame.name_has_module) frame.name = buffer.assign(found->second).append(frame.name.substr(frame.module.size()));
    frame.module = found->second;
    return frame;
  });
  return renamed;
}

}  // namespace t2s
