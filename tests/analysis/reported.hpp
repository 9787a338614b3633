// Runs `report`, and gives its JSON.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/dotnet_run.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

using Names = std::vector<std::string>;

struct Reported {
  nlohmann::json json;

  [[nodiscard]] Names kinds() const {
    Names kinds;
    for (const nlohmann::json& finding : json.at("findings")) kinds.push_back(finding.at("kind"));
    return kinds;
  }
  [[nodiscard]] const nlohmann::json& finding(const std::string& kind) const {
    const Names all = kinds();
    CAPTURE(all, kind);
    const auto found = std::find(all.begin(), all.end(), kind);
    REQUIRE(found != all.end());
    return json.at("findings").at(static_cast<std::size_t>(found - all.begin()));
  }
  [[nodiscard]] std::string text(const std::string& kind) const { return finding(kind).at("text"); }
  [[nodiscard]] Names frames(const std::string& kind) const { return finding(kind).at("frames"); }
  [[nodiscard]] double share(const std::string& kind) const { return finding(kind).at("share"); }
  [[nodiscard]] std::string warnings() const { return join(json.at("warnings").get<Names>(), "\n"); }
};

inline Reported report_on_file(const std::string& path, const std::string& options = {}) {
  return {nlohmann::json::parse(Sandbox().succeed("t2s report --json '" + path + "' " + options))};
}

inline Reported report_on(std::string_view trace, const std::string& options = {}) {
  Sandbox box;
  return report_on_file(box.write("t", trace), options);
}

inline Reported report_on(const DotnetRun& run, const std::string& options = {}) {
  return report_on(run.nettrace(), options);
}

}  // namespace t2s::test
