// Writes the .NET traces that the browser tests open, into the current folder.
#include <fstream>

#include "support/async_run.hpp"
#include "support/dotnet_run.hpp"

namespace t2s::test {
namespace {

// Each request awaits in Load, and then hashes on a thread of its own.
std::string trace_of_requests() {
  AsyncRun run;
  for (unsigned number = 0; number < 6; ++number) {
    const std::uint32_t id = 10 + 10 * number;
    const bool is_stock = number % 2 == 0;
    run.at(1, 300 * number).starts_request(id, is_stock ? "/stock/1" : "/cart");
    run.awaits(id + 2, id + 3, "pool;resume;Serve*;Load*").awaits(id + 1, id + 2, "pool;resume;Serve*").in(0);
    run.at(id, 300 * number + (is_stock ? 413 : 27)).wakes_from(id + 3).in(id);
    run.runs("pool;resume;Load*;Hash", 11 + 7 * number);
    run.wakes_from(id + 2).in(id).stops_request().returns_from(id + 2).returns_from(id + 3).in(0).runs("pool", 1);
  }
  return run.trace();
}

// One thread works, collects and holds a lock, two wait for that, and one sleeps throughout.
std::string trace_of_causes() {
  const std::string waits_for_lock = "Shop.Main;Shop.Read;System.Threading.Monitor.Enter_Slowpath";
  DotnetRun run;
  run.stays(1, 0, 103, "Shop.Main;Shop.Write").stays(1, 103, 701, "Shop.Main;Shop.Write;Shop.Flush");
  run.stays(1, 701, 1900, "Shop.Main;Shop+<LoadAsync>d__5.MoveNext;System.Text.Json.Parse");
  run.collects(1, 1000, 1600, 2, DotnetRun::large_allocation);
  run.allocates(1, 999, "Shop.Main;Shop.Buffer", "Byte[]", 4'000'000, true);
  run.throws(1, 1700, "Shop.Main;Shop.Parse", "FormatException");
  for (const unsigned thread : {2U, 3U})
    run.stays(thread, 110, 700, waits_for_lock, DotnetRun::native).contends(thread, 110, 700, waits_for_lock, 1);
  run.stays(4, 0, 1900, "System.Threading.Thread.Sleep", DotnetRun::native);
  return run.nettrace();
}

}  // namespace
}  // namespace t2s::test

int main() {
  const bool written = std::ofstream("requests.nettrace", std::ios::binary) << t2s::test::trace_of_requests() &&
                       std::ofstream("causes.nettrace", std::ios::binary) << t2s::test::trace_of_causes();
  return written ? 0 : 1;
}
