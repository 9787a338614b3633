// Which files may name the code of a Linux recording.
#include "elf_probe.hpp"
#include "loopback_server.hpp"
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/linux_trace.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/elf/kernel_symbols.hpp"

namespace t2s::test {
namespace {

const std::string whole_id(some_build_id);
const std::string id_as_path = formatted("{}/{}", whole_id.substr(0, 2), whole_id.substr(2));
constexpr std::uint64_t kernel_text = 0xFFFFFFFF81000000;
constexpr std::uint64_t module_text = 0xFFFFFFFFC0000000;
constexpr std::string_view saved_kallsyms =
    "ffffffff81000000 T _text\nffffffff81000000 T startup\nffffffff81000100 t dies\nffffffff81000200 T __pfx_schedule\n"
    "ffffffff81000210 T schedule\nffffffffc0000000 t nft_run\t[nf_tables]\n";

std::string program_of_build(std::string build_id, bool is_debug_file = false) {
  ElfSpec program = elf_program();
  program.build_id = std::move(build_id);
  program.is_debug_file = is_debug_file;
  return build_elf(program);
}

CodeModule recorded_kernel(std::uint64_t text, std::string build_id = whole_id) {
  return {.name = "kernel.kallsyms",
          .kind = FrameKind::kernel,
          .path = "[kernel.kallsyms]",
          .build_id = std::move(build_id),
          .is_elf = true,
          .reference_symbol = "_text",
          .reference_address = text};
}

LoopbackServer::Answer serving(const std::string& path, const std::string& file) {
  return [=](const std::string& request) {
    return request.starts_with(formatted("GET /s/{} ", path)) ? http(200, file) : http(404, "");
  };
}

}  // namespace

TEST_CASE("a binary or its debug file is found in each place where tools put one", "[symbols]") {
  for (const std::string& path : std::vector<std::string>{
           "in/app", "in/symbols/app.debug", "named/any-name", "named/opt/shop/app", "named/opt/shop/.debug/app.debug",
           "named/usr/lib/debug/opt/shop/app.debug", formatted("named/usr/lib/debug/.build-id/{}.debug", id_as_path),
           formatted("named/.build-id/{}", id_as_path), formatted("named/{}/debuginfo", whole_id),
           formatted("named/app/elf-buildid-{}/app", whole_id), formatted("perf/.build-id/{}/elf", id_as_path),
           formatted("perf/.build-id/{}/debug", id_as_path)}) {
    for (const bool is_debug_file : {false, true}) {
      CAPTURE(path, is_debug_file);
      ElfProbe probe;
      probe.box.write(path, program_of_build(whole_id, is_debug_file));
      CHECK(probe.at(0x340) == "main");
      CHECK(probe.warnings.empty());
    }
  }
  ElfProbe probe;
  probe.module.path = probe.box.write("elsewhere/app", program_of_build(whole_id)) + " (deleted)";
  CHECK(probe.at(0x340) == "main");
  probe.module.path = "/opt/shop/app";
  probe.options.paths = {probe.box.path("elsewhere/app")};
  CHECK(probe.at(0x340) == "main");
}

TEST_CASE("a binary is found in the archive of its trace", "[symbols]") {
  Sandbox box;
  const std::string metadata = formatted(R"({{"build_id":"{}"}})", whole_id);
  box.write("t.zip",
            build_zip({{"t.nettrace", LinuxTrace().map(0x7000, "/opt/app", metadata).sample({0x7340}).finish()},
                       {"bin/app", program_of_build(whole_id)}}));
  CHECK(box.succeed("t2s t.zip --format folded -o -") == "main 1000000\n");
}

TEST_CASE("a stripped binary leads to its debug file, by build id or else by checksum", "[symbols]") {
  const std::string build_id = GENERATE(std::string(whole_id), std::string());
  const std::string debug_file = program_of_build(build_id, true);
  ElfProbe probe;
  probe.machine = this_machine();
  probe.module.build_id = build_id;
  probe.module.path =
      probe.box.write("bin/app", build_elf({.build_id = build_id,
                                            .imported = {"puts"},
                                            .sections = {{".gnu_debuglink", debug_link_to("info", debug_file)}}}));
  CHECK(probe.at(0x340) == "?");
  probe.box.write("bin/.debug/info", debug_file);
  CHECK(probe.at(0x340) == "main");
  CHECK(probe.at(0x210) == "puts@plt");
  probe.box.write("bin/.debug/info", program_of_build("abcdef01", true));
  CHECK(probe.at(0x340) == "?");
  CHECK_THAT(probe.warnings, has("info: it does not match"));
}

TEST_CASE("an ELF file of another build is never used", "[symbols]") {
  ElfProbe probe;
  for (const std::string& other : {std::string(40, 'a'), whole_id.substr(0, 32), std::string()}) {
    probe.box.write("named/app", program_of_build(other));
    CHECK(probe.at(0x340) == "?");
    CHECK_THAT(probe.warnings, has("named/app: it does not match the trace") && has(whole_id));
  }
  probe.box.write("in/app", program_of_build(whole_id));
  CHECK(probe.at(0x340) == "main");
  CHECK(probe.warnings.empty());
}

TEST_CASE("a build id that perf padded or cut finds its file", "[symbols]") {
  ElfProbe probe;
  probe.box.write("named/.build-id/01/23456789abcdef.debug", program_of_build("0123456789abcdef"));
  probe.module.build_id = "0123456789abcdef000000000000000000000000";
  CHECK(probe.at(0x340) == "main");
  probe.box.write("named/app", program_of_build(whole_id + "89abcdef"));
  probe.module.build_id = whole_id;
  CHECK(probe.at(0x340) == "main");
}

TEST_CASE("with no build id, only the very file on the machine that recorded is used", "[symbols]") {
  ElfProbe probe(elf_program());
  probe.module.build_id = GENERATE("", "0000000000000000000000000000000000000000", "../../app");
  probe.module.path = probe.box.path("named/app");
  CHECK(probe.at(0x340) == "?");
  for (std::string RecordingMachine::*field :
       {&RecordingMachine::host_name, &RecordingMachine::os_release, &RecordingMachine::architecture}) {
    probe.machine = this_machine();
    probe.machine.*field += "2";
    CHECK(probe.at(0x340) == "?");
  }
  probe.machine = this_machine();
  probe.module.inode = inode_of(probe.module.path);
  CHECK(probe.at(0x340) == "main");
  ++probe.module.inode;
  CHECK(probe.at(0x340) == "?");
  CHECK_THAT(probe.warnings, has("it is not the file that ran"));
  --probe.module.inode;
  probe.box.succeed("mkdir in; touch -t 200001010000 in/perf.data");
  CHECK(probe.at(0x340) == "?");
}

TEST_CASE("a pipe that a trace names is not opened, and a damaged binary is a missing one", "[symbols]") {
  ElfProbe probe;
  probe.machine = this_machine();
  probe.box.succeed("mkdir named; mkfifo app named/app named/kallsyms");
  probe.module.path = probe.box.path("app");
  CHECK(probe.at(0x340) == "?");
  probe.module.build_id.clear();
  CHECK(probe.at(0x340) == "?");
  probe.module = recorded_kernel(kernel_text);
  CHECK(probe.at(kernel_text) == "?");

  const std::string whole = program_of_build(whole_id);
  for (std::size_t size = 4; size < whole.size(); size += 97) {
    ElfProbe cut;
    cut.box.write("named/app", whole.substr(0, size));
    CHECK(cut.at(0x340) == "?");
    CHECK_THAT(cut.warnings, has("skipped the symbols in ") && has("named/app: "));
  }
}

TEST_CASE("the paths of a trace do not lead to the kernel's files or out of a root folder", "[symbols]") {
  for (const char* path : {"/proc/a", "/sys/a", "/dev/a", "/net/host/a", "//proc/a", "/./proc/a", "/a/../proc/a", "a"})
    CHECK_FALSE(elf::is_ordinary_path(path));
  CHECK(elf::is_ordinary_path("/dev/shm/app"));
  ElfProbe probe;
  probe.box.write("named/unrelated", "");
  probe.box.write("outside/app", program_of_build(whole_id));
  probe.module.path = "/../outside/app";
  CHECK(probe.at(0x340) == "?");
}

TEST_CASE("a saved kallsyms names a kernel that has moved, and modules only of its own boot", "[symbols]") {
  ElfProbe probe;
  const std::string place =
      GENERATE(std::string("named/kallsyms"), formatted("perf/[kernel.kallsyms]/{}/kallsyms", whole_id));
  probe.box.write(place, saved_kallsyms);
  constexpr std::uint64_t moved = kernel_text + 0x1200000;
  probe.module = recorded_kernel(moved);
  CHECK(probe.at(moved) == "startup");
  CHECK(probe.at(moved + 0x1FF) == "dies");
  CHECK(probe.at(moved + 0x200, true) == "dies");
  CHECK(probe.at(moved + 0x210, true) == "schedule");
  CHECK(probe.at(moved + 0x10000) == "?");

  probe.machine.kernel_build_id = whole_id;
  probe.module.name = "nf-tables.ko.xz";
  CHECK(probe.at(module_text + 8) == "?");
  probe.module.reference_address = kernel_text;
  CHECK(probe.at(module_text + 8) == "nft_run");
  probe.module.name = "other.ko";
  CHECK(probe.at(module_text + 8) == "?");
}

TEST_CASE("a kallsyms that is hidden, damaged or of another kernel costs a warning", "[symbols]") {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"0000000000000000 T _text\n", "its addresses are hidden"},
                                                        {"ffffffff81000000 T _text\nffff\n", "line 2"},
                                                        {"ffffffff81000010 T _text\n", "it is of another kernel"}}) {
    ElfProbe probe;
    probe.options.paths = {probe.box.write("list.txt", text)};
    probe.module = recorded_kernel(kernel_text);
    CHECK(probe.at(kernel_text + 0x10) == "?");
    CHECK_THAT(probe.warnings, has("list.txt") && has(cause));
  }
}

TEST_CASE("a vmlinux is found by its build id, and placed by the reference symbol", "[symbols]") {
  ElfSpec kernel = elf_program();
  kernel.symbols.push_back({"_text", 0x200, 0, ElfSymbolSpec::global, ElfSymbolSpec::function});
  ElfProbe probe;
  probe.box.write("named/vmlinux", build_elf(kernel));
  probe.module = recorded_kernel(kernel_text);
  CHECK(probe.at(kernel_text + 0x140) == "main");
}

TEST_CASE("this machine's kernel and vDSO name only a recording of themselves", "[symbols]") {
  const auto is_used = [](const CodeModule& module, const RecordingMachine& machine) {
    Diagnostics diagnostics;
    ElfFiles files({}, {{}, Content::of_bytes({}), {}}, {}, diagnostics);
    files.set_machine(machine);
    // A user who may not see the kernel's addresses is told so.
    return files.find(module) != nullptr || !diagnostics.entries().empty();
  };
  const RecordingMachine foreign{"elsewhere", this_machine().os_release, this_machine().architecture};
  CHECK_FALSE(is_used(recorded_kernel(0, ""), foreign));
  CHECK_FALSE(is_used(recorded_kernel(0), foreign));
  CHECK(is_used(recorded_kernel(0, ""), this_machine()) == (path_kind("/proc/kallsyms") == PathKind::file));
  if (const std::string running = elf::running_kernel_build_id(); !running.empty()) {
    CHECK(is_used(recorded_kernel(0, running), foreign));
    CHECK_FALSE(is_used(recorded_kernel(0), this_machine()));
  }

  CHECK_FALSE(is_used({.name = "vdso", .path = "[vdso]"}, foreign));
  CHECK_FALSE(is_used({.name = "vdso", .path = "[vdso]", .build_id = whole_id}, this_machine()));
  CHECK(is_used({.name = "vdso", .path = "[vdso]"}, this_machine()) == !own_vdso().empty());
}

TEST_CASE("ELF files come from debuginfod and from a symbol server, once", "[symbols]") {
  for (const auto& [keyword, path] : std::vector<std::pair<std::string, std::string>>{
           {"debuginfod", formatted("buildid/{}/executable", whole_id)},
           {"debuginfod", formatted("buildid/{}/debuginfo", whole_id)},
           {"srv", formatted("app/elf-buildid-{}/app", whole_id)},
           {"srv", formatted("_.debug/elf-buildid-sym-{}/_.debug", whole_id)}}) {
    CAPTURE(path);
    LoopbackServer server(serving(path, program_of_build(whole_id, contains(path, "debug"))));
    ElfProbe probe;
    probe.options.paths = {formatted("{}*{}", keyword, server.url())};
    probe.options.offline = true;
    CHECK(probe.at(0x340) == "?");
    CHECK(server.requests().empty());
    probe.options.offline = false;
    CHECK(probe.at(0x340) == "main");
    CHECK(probe.warnings.empty());
    const std::size_t asked = server.requests().size();
    CHECK(probe.at(0x340) == "main");
    CHECK(server.requests().size() == asked);
  }
}

TEST_CASE("a server's ELF file of another build is not kept, and DEBUGINFOD_URLS is not followed", "[symbols]") {
  LoopbackServer server(http(200, program_of_build(std::string(40, 'a'))));
  ElfProbe probe;
  const std::string metadata = formatted(R"({{"build_id":"{}"}})", whole_id);
  probe.box.write("t.nettrace", LinuxTrace().map(0x7000, "/opt/app", metadata).sample({0x7340}).finish());
  probe.box.succeed(formatted("export DEBUGINFOD_URLS={}; t2s top t.nettrace --by line", server.url()));
  CHECK(server.requests().empty());

  probe.options.paths = {formatted("debuginfod*{}", server.url())};
  CHECK(probe.at(0x340) == "?");
  CHECK_THAT(probe.warnings, has("could not get 1 ELF file") && has("being of another build"));
  CHECK(probe.box.succeed("find cache -type f").empty());
}

}  // namespace t2s::test
