// Requests and latency in real recordings, against their clients' stopwatches and TraceEvent.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/pattern.hpp"

namespace t2s::test {
namespace {

Stacks folded_view_of(const std::string& path, const std::string& metric) {
  Options options = with_metric(metric);
  options.format = "folded";
  options.reshaping.view = View::readable;
  return parse_folded(convert_bytes(read_unpacked(path), options));
}

double weight_matching(const Stacks& stacks, const std::string& pattern) {
  const Pattern wanted(pattern);
  double sum = 0;
  for (const auto& [stack, weight] : stacks) sum += wanted.matches(stack) ? static_cast<double>(weight) : 0;
  return sum;
}

std::map<std::string, int> request_counts_of(const std::string& path) {
  Options options;
  options.format = "chromium";
  std::map<std::string, int> counts;
  const auto document = nlohmann::json::parse(convert_bytes(read_unpacked(path), options));
  for (const auto& event : document["traceEvents"]) {
    if (event.value("cat", "") == "request" && event["ph"] != "e" && event["ph"] != "E") ++counts[event["name"]];
  }
  return counts;
}

}  // namespace

TEST_CASE("a service's requests have the client's counts and TraceEvent's mean times", "[corpus]") {
  const auto path = corpus_path("causes/cputpl.nettrace.gz");
  if (!path) return;
  const auto counts = request_counts_of(*path);
  const Stacks latency = folded_view_of(*path, "latency");
  struct Truth {
    std::string route;
    int count;
    double mean;
  };
  for (const Truth& truth : {Truth{"/quote", 23, 103}, Truth{"/cart", 23, 37}, Truth{"/stock", 84, 329}}) {
    CAPTURE(truth.route);
    CHECK(counts.at("GET " + truth.route) == truth.count);
    CHECK(std::abs(weight_matching(latency, "^GET." + truth.route) / truth.count / ms / truth.mean - 1) < 0.1);
  }
  CHECK(weight_matching(latency, R"(^GET./stock;.*Warehouse\.QueryAsync;.*HTTP.127\.0\.0\.1;\[awaiting\]$)") >
        0.9 * weight_matching(latency, "^GET./stock"));

  const Stacks wall = folded_view_of(*path, "wall");
  const double quote = weight_matching(wall, R"(^GET./quote;.*Api\.Quote;.*Pricing\.Hash)");
  const double cart = weight_matching(wall, R"(^GET./cart;.*Api\.Cart;.*Pricing\.Hash)");
  CHECK(quote + cart > 0.9 * weight_matching(wall, R"(Pricing\.Hash)"));
  CHECK(std::abs(100 * quote / (quote + cart) - 75) < 8);
  CHECK(weight_matching(wall, "GET.*;GET") == 0);
}

TEST_CASE("requests are counted without task events, and no sample is guessed to be theirs", "[corpus]") {
  const auto path = corpus_path("causes/cpureq.nettrace.gz");
  if (!path) return;
  const auto counts = request_counts_of(*path);
  CHECK(counts.at("GET /quote") == 43);
  CHECK(counts.at("GET /cart") == 43);
  const Stacks wall = folded_view_of(*path, "wall");
  CHECK(weight_matching(wall, R"(^GET./quote;.*Api\.Cart|^GET./cart;.*Api\.Quote)") == 0);
  CHECK(weight_matching(folded_view_of(*path, "latency"), R"(^GET./quote;\[untraced\])") > 2000.0 * ms);
}

}  // namespace t2s::test
