// The mappings and the native stacks of version 6.
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/linux_trace.hpp"
#include "support/sandbox.hpp"

namespace t2s::test {
namespace {

bool is_whole_from(std::string_view path) {
  const Stacks stacks = load_bytes(LinuxTrace().map(0x1000, path).sample({0x1000}).finish()).stacks();
  return !stacks.begin()->first.starts_with("[truncated];");
}

}  // namespace

TEST_CASE("a native stack is whole if it starts in the C library, the loader or the program", "[nettrace]") {
  for (const char* path :
       {"/usr/lib/libc.so.6", "/lib/libc-2.31.so", "/lib/libpthread-2.31.so", "/lib64/ld-linux-x86-64.so.2",
        "/lib/ld-musl-aarch64.so.1", "/app/Shop.Api", "/app/server (deleted)"}) {
    CAPTURE(path);
    CHECK(is_whole_from(path));
  }
  for (const char* path : {"/app/libcoreclr.so", "/usr/lib/libcrypto.so.3", "/app/Shop.Api.dll",
                           "/app/libz.so (deleted)", "/memfd:doublemapper (deleted)", "[vdso]", ""}) {
    CAPTURE(path);
    CHECK_FALSE(is_whole_from(path));
  }
}

TEST_CASE("only the kernel's own threads start in the kernel", "[nettrace]") {
  constexpr std::uint64_t in_vmlinux = 0xFFFFFFFF81000000;
  LinuxTrace trace = LinuxTrace().map(in_vmlinux, "vmlinux").sample({in_vmlinux});
  CHECK(load_bytes(LinuxTrace(trace).finish()).stacks() == Stacks{{"vmlinux!?", ms}});
  CHECK(load_bytes(trace.map(0x1000, "/bin/app").finish()).stacks() == Stacks{{"[truncated];vmlinux!?", ms}});
}

TEST_CASE("cut native stacks are marked and counted, and can be repaired", "[nettrace]") {
  LinuxTrace trace;
  trace.map(0x1000, "/usr/lib/libc.so.6").symbol(0x1000, "start").map(0x2000, "/memfd:doublemapper (deleted)");
  trace.symbol(0x2000, "void [app] P::Main()[QuickJitted]").symbol(0x2100, "void [app] P::Work()[QuickJitted]");
  const std::string bytes = trace.sample({0x2100, 0x2000, 0x1000}).sample({0x2100}).sample({0x2100}).finish();
  const Loaded loaded = load_bytes(bytes);
  CHECK(loaded.stacks() ==
        Stacks{{"libc.so.6!start;app!P.Main();app!P.Work()", ms}, {"[truncated];app!P.Work()", 2 * ms}});
  CHECK_THAT(loaded.messages(), has("2 of 3 samples lost their outer callers") && has("--repair-stacks"));
  CHECK_FALSE(loaded.damaged());

  Options options;
  options.format = "folded";
  options.reshaping.repair_stacks = true;
  CHECK(parse_folded(convert_bytes(bytes, options)) == Stacks{{"start;P.Main;P.Work", 3 * ms}});
}

TEST_CASE("memory with no file has no module, and a mapping hides the symbols before it", "[nettrace]") {
  LinuxTrace trace;
  trace.map(0x1000, "/bin/app").map(0x2000, "").map(0x3000, "//anon").map(0x4000, "/old.so").symbol(0x4000, "gone");
  trace.sample({0x4000, 0x3000, 0x2000, 0x1000}).map(0x4000, "/new.so").sample({0x4000, 0x1000});
  CHECK(load_bytes(trace.finish()).stacks() == Stacks{{"app!?;?!?;?!?;old.so!gone", ms}, {"app!?;new.so!?", ms}});
}

TEST_CASE("a mapping's path and build id reach its frames, with a name or without", "[nettrace]") {
  for (const std::uint64_t address : {0x1000U, 0x1800U}) {
    LinuxTrace trace;
    trace.map(0x1000, "/bin/app", R"({"type": "ELF","build_id": "5556ab"})").symbol(0x1000, "_Z4workid");
    const StackSource source = load_bytes(trace.sample({address}).finish()).source;
    const Frame leaf = source.frames[source.stacks[source.tracks.front().runs.front().stack].frame];
    CHECK(leaf.module_path == "/bin/app");
    CHECK(leaf.build_id == "5556ab");
    CHECK(leaf.has_name == (address == 0x1000));
    CHECK(leaf.overload == (address == 0x1000 ? "(int, double)" : ""));
  }
}

}  // namespace t2s::test
