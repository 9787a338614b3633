#include <string>

#include "pipeline/input_formats.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/pprof_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

TEST_CASE("zstd and tar are opened as they come, and protect their recordings", "[io][profilers]") {
  const std::string trace = nettrace_specimen();
  const std::string skipped_frame("\x50\x2A\x4D\x18\2\0\0\0ab", 10);
  const std::string tar = tar_member("run/", "", '5') + tar_member("run/latest", "", '2') +
                          build_tar({{"run/._a", "a;b 1\n"}, {"../../a", trace}, {"notes", "one\r\ntwo\r\n"}});
  Sandbox box;
  for (const std::string& packed :
       {zstd_frame(trace), skipped_frame + zstd_frame(trace.substr(0, 99)) + zstd_frame(trace.substr(99)), tar,
        gzipped(tar), zstd_frame(tar), build_tar({{"a.zst", zstd_frame(trace)}}),
        build_zip({{"a.tgz", gzipped(tar)}})}) {
    const Loaded loaded = load_bytes(packed);
    CHECK(loaded.stacks() == load_bytes(trace).stacks());
    CHECK(loaded.messages().empty());
    CHECK(recording_format_of(box.write("packed", packed)) == "nettrace");
  }
  box.write("app.nettrace.tar.zst", zstd_frame(tar));
  box.succeed("t2s app.nettrace.tar.zst && test -s app.speedscope.json");
}

TEST_CASE("a tar member has its long name in any of the three ways", "[io][profilers]") {
  const std::string folder(120, 'd');
  const std::string rest = build_tar({{"short", "a;b 1\n"}, {"other", "a;c 1\n"}});
  for (const std::string& archive : {tar_member("././@LongLink", formatted("{}/x{}", folder, '\0'), 'L') + rest,
                                     tar_member("pax", formatted("13 mtime=1.5\n132 path={}/x\n", folder), 'x') + rest,
                                     tar_member("x", "a;b 1\n", '0', folder) + rest.substr(1024)})
    CHECK_THAT(load_error(archive), has(formatted("several traces ({}/x, other)", folder)));
}

TEST_CASE("a cut or corrupt tar or zstd is never taken for a whole one", "[io][profilers]") {
  const std::string text = "a;b 100\na;c 200\na;d 300\n";
  const std::string tar = build_tar({{"x.folded", text}});
  for (const std::string& whole : {zstd_frame(text), tar.substr(0, 1536)}) {
    for (std::size_t size = 1; size < whole.size(); ++size) {
      CAPTURE(size);
      CHECK((!load_error(whole.substr(0, size)).empty() || load_bytes(whole.substr(0, size)).damaged()));
    }
  }
  const Loaded cut = load_bytes(tar.substr(0, 512 + 13));
  CHECK(cut.stacks() == Stacks{{"a;b", 100}});
  CHECK_THAT(cut.messages(), has("tar member x.folded is cut off"));
  CHECK_THAT(load_bytes(tar.substr(0, 1024) + std::string(512, 'x')).messages(), has("corrupt at byte 1024"));
  CHECK_THAT(load_error(replace_all(tar, "x.folded", "y.folded")), has("first header is cut off or damaged"));
  CHECK_THAT(load_error(tar_member("a", text, 'S') + build_tar({})), has("sparse"));
  CHECK_THAT(load_error(tar_member("a", "", '2') + build_tar({})), has("no file in it"));

  std::string frame = zstd_frame(text);
  CHECK_THAT(load_bytes(frame + "junk").messages(), has("is not zstd"));
  frame[frame.size() - 11] |= 6;  // a kind of block that does not exist
  CHECK(load_bytes(frame).stacks() == Stacks{{"a;b", 100}, {"a;c", 200}});
  CHECK_THAT(load_bytes(frame).messages(), has("zstd stream is corrupt"));
}

TEST_CASE("zstd has the limits of gzip", "[io][profilers]") {
  ByteWriter bomb;
  bomb.bytes(zstd_frame("").substr(0, 6));
  for (int block = 0; block < 2000; ++block) bomb.number(128 * 1024 << 3 | 2, 3).u8('\n');
  CHECK_THROWS_WITH(Content::of_bytes(bomb.str()).input().skip_rest(), has("limit of 600 times"));
  CHECK_THAT(load_error(zstd_frame(zstd_frame(zstd_frame(gzipped(zstd_frame("a 1\n")))))), has("limit of 4"));
  std::string wide = zstd_frame("a 1\n");
  wide[5] = '\xA0';
  CHECK_THAT(load_error(wide), has("window over the limit"));
}

}  // namespace t2s::test
