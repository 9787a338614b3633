// Fuzz targets for pprof, and for the tar archives and zstd streams that profiles arrive in.
#include "support/in_memory.hpp"
#include "support/pprof_builder.hpp"
#include "targets.hpp"

namespace t2s::test {
namespace {

void read_pprof_with_lines(std::string_view bytes) {
  Options by_line;
  by_line.input_format = "pprof";
  by_line.report.subject = TopSubject::line;
  load_bytes(std::string(bytes), by_line);
}

std::vector<std::string> pprof_seeds() {
  PprofBuilder difference(PprofBuilder::Pairs{{"space", "kilobytes"}});
  difference.mapping(1, "/srv/app").location(1, {}, 1, 0x7200).function(0, "_Z4workv").location(2, {{0}});
  difference.sample({1, 2}, {-4}).sample({2}, {5}, {{"bytes", "64"}}).sample({}, {1});
  Options to_pprof;
  to_pprof.format = "pprof";
  return {pprof_specimen(), difference.bytes(), convert_bytes("a;b 1\n", to_pprof)};
}

void read_any(std::string_view bytes) { load_bytes(std::string(bytes)); }

std::vector<std::string> tar_seeds() {
  return {build_tar({{"a.folded", "a;b 1\n"}}),
          tar_member("x", "17 path=b.folded\n10 size=6\n", 'x') + build_tar({{"b", "a;b 1\n"}})};
}

std::vector<std::string> zstd_seeds() { return {zstd_frame("a;b 1\na;c 2\n") + zstd_frame("a;d 3\n")}; }

}  // namespace

std::vector<FuzzTarget> pprof_fuzz_targets() {
  return {{"pprof", read_pprof_with_lines, pprof_seeds}, {"tar", read_any, tar_seeds}, {"zstd", read_any, zstd_seeds}};
}

}  // namespace t2s::test
