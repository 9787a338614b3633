// Unwinding the samples of `perf record --call-graph dwarf`, and which files a recording may be named from.
#include <sys/stat.h>

#include "support/catch.hpp"
#include "support/elf_builder.hpp"
#include "support/in_memory.hpp"
#include "support/perf_data_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

using namespace std::string_literals;
using Words = std::vector<std::uint64_t>;

constexpr std::uint64_t code = 0x70000;  // where the program is mapped
constexpr std::uint64_t top = 0x9000;    // the stack pointer
constexpr std::uint64_t compiled = 0x50000;

struct UnwoundFunction {
  std::string name;
  std::uint64_t offset;
  std::string rules;  // DW_CFA instructions
};

std::string frame_entry(std::string body) {
  body.resize((body.size() + 4 + 7) / 8 * 8 - 4);
  return ByteWriter().u32(body.size()).bytes(body).str();
}

// Each function takes 0x20 bytes. Offsets in the rules count down in steps of 8.
ElfSpec program_with_rules(bool is_arm, bool in_debug_frame, const std::vector<UnwoundFunction>& functions) {
  const std::string at_entry = is_arm ? "\x0C\x1F\x00"s : "\x0C\x07\x08\x90\x01"s;
  std::string table = frame_entry(ByteWriter()
                                      .u32(in_debug_frame ? UINT32_MAX : 0)
                                      .u8(1)
                                      .u8(0)
                                      .u8(1)
                                      .u8(0x78)
                                      .u8(is_arm ? 30 : 16)
                                      .bytes(at_entry)
                                      .str());
  ElfSpec spec{.machine = static_cast<std::uint16_t>(is_arm ? 183 : 62)};
  for (const auto& [name, offset, rules] : functions) {
    spec.symbols.push_back({name, offset, 0x20});
    table += frame_entry(
        ByteWriter().u32(in_debug_frame ? 0 : table.size() + 4).u64(elf_bias + offset).u64(0x20).bytes(rules).str());
  }
  spec.sections = {{in_debug_frame ? ".debug_frame" : ".eh_frame", table}};
  return spec;
}

ElfSpec x86_program(bool in_debug_frame = false) {
  return program_with_rules(false, in_debug_frame,
                            {{"entry", 0x300, "\x07\x10"},                         // has no return address
                             {"framed", 0x320, "\x0C\x06\x10\x86\x02"},            // rbp + 16, and saves rbp
                             {"roomy", 0x340, "\x0E\x18"},                         // rsp + 24
                             {"leaf", 0x360, ""},                                  // rsp + 8
                             {"popped", 0x380, "\x86\x02"},                        // rbp's slot is below rsp
                             {"computed", 0x3A0, "\x0F\x05\x77\x08\x06\x38\x22"},  // *(rsp + 8) + 8
                             {"endless", 0x3C0, "\x0E\x00\x08\x10"s}});            // is its own caller
}

struct UnwindRun {
  ElfSpec program;
  std::string architecture = "x86_64";
  bool has_program = true;

  // The registers are in perf's order.
  [[nodiscard]] Loaded load(std::uint64_t mask, const PerfSample& sample) const {
    const std::uint64_t fields = usual_perf_fields | perf_registers | (sample.stack.empty() ? 0U : perf_stack);
    PerfDataBuilder data({{.fields = fields, .registers = mask}});
    data.text_feature(6, architecture).map({"//anon", compiled});
    data.map({.path = "/elsewhere/app", .start = code, .build_id = "\x12\x34\x56\x78\x9A\xBC\xDE\xF0"});
    Sandbox box;
    ElfSpec spec = program;
    spec.build_id = "123456789abcdef0";
    if (has_program) box.write("app", build_elf(spec));
    return load_file(box.write("perf.data", data.sample(sample).file()));
  }
  [[nodiscard]] std::string x86_stack(std::uint64_t ip, std::uint64_t frame_pointer, const Words& stack) const {
    return only_stack(load(7U << 6, {.registers = {frame_pointer, top, ip}, .stack = stack}));
  }
  static std::string only_stack(const Loaded& loaded) {
    return replace_all(loaded.stacks().begin()->first, "app!", "");
  }
};

}  // namespace

#ifdef T2S_HAS_DWARF
TEST_CASE("x86-64 stacks are unwound by their tables", "[perf]") {
  const UnwindRun run{x86_program(GENERATE(false, true))};
  // The call in `entry` is its last instruction.
  const Words stack{code + 0x345, 1, 2, code + 0x325, 3, 0, code + 0x320};
  CHECK(run.x86_stack(code + 0x360, top + 40, stack) == "entry;framed;roomy;leaf");
  CHECK(run.x86_stack(code + 0x380, top + 40, stack) == "entry;framed;roomy;popped");
  CHECK(run.x86_stack(code + 0x3A0, 0, {1, top + 24, 2, code + 0x305}) == "entry;computed");
  // Compiled code has no tables, and keeps a frame pointer.
  CHECK(run.x86_stack(code + 0x360, top + 8, {compiled + 9, top + 24, code + 0x325, 0, code + 0x305}) ==
        "entry;framed;jit!?;leaf");
}

TEST_CASE("a stack that cannot be unwound to its root is marked, and the warning says why", "[perf]") {
  const auto check = [](const UnwindRun& run, std::uint64_t ip, const Words& stack, const char* frames,
                        const char* cause) {
    const Loaded loaded = run.load(7U << 6, {.registers = {0, top, ip}, .stack = stack});
    CHECK(UnwindRun::only_stack(loaded) == frames);
    CHECK_THAT(loaded.messages(), has("1 of 1 sample could not be unwound") && has(cause));
  };
  const UnwindRun run{x86_program()};
  check(run, code + 0x360, {code + 0x345, 1, 2}, "[truncated];roomy;leaf", "deeper than the copy");
  check(run, code + 0x360, {12345}, "[truncated];leaf", "no usable unwinding rules");
  check(run, code + 0x360, Words(100, code + 0x3C5), "[truncated];endless;leaf", "no usable unwinding rules");
  check({.program = x86_program(), .has_program = false}, code + 0x360, {code + 0x305}, "[truncated];?", "is not here");
}

TEST_CASE("AArch64 stacks are unwound through the link register and signed return addresses", "[perf]") {
  const UnwindRun run{program_with_rules(true, false,
                                         {{"entry", 0x300, "\x07\x1E"},
                                          {"saver", 0x320, "\x2D\x0E\x20\x9D\x04\x9E\x03"},  // sp + 32; x29 and x30
                                          {"leaf", 0x340, ""}}),
                      "aarch64"};
  constexpr std::uint64_t signature = std::uint64_t{0x3A} << 48;
  const std::uint64_t last_four = std::uint64_t{15} << 29;
  CHECK(UnwindRun::only_stack(run.load(last_four, {.registers = {top, code + 0x328, top, code + 0x344},
                                                   .stack = {0, signature | (code + 0x308), 1, 2}})) ==
        "entry;saver;leaf");

  // With frame pointers, the link register gives the caller only of a function that has not stored it.
  const auto chain_from = [&](std::uint64_t ip) {
    return UnwindRun::only_stack(run.load(1U << 30, {.chain = {ip, code + 0x308}, .registers = {code + 0x328}}));
  };
  CHECK(chain_from(code + 0x344) == "entry;saver;leaf");
  CHECK(chain_from(code + 0x330) == "entry;saver");
}
#endif

TEST_CASE("a recording with no build ids and no host name is named only from the very files that ran", "[perf]") {
  Sandbox box;
  const auto stack_with = [&](std::uint64_t added_to_inodes) {
    PerfDataBuilder data;
    std::uint64_t start = code;
    for (const char* name : {"app", "library"}) {
      const std::string path = box.write(name, build_elf(x86_program()));
      struct stat status {};
      REQUIRE(::stat(path.c_str(), &status) == 0);
      data.map({.path = path, .start = std::exchange(start, compiled), .inode = status.st_ino + added_to_inodes});
    }
    return UnwindRun::only_stack(load_file(box.write("perf.data", data.sample({1, {code + 0x360}}).unfinished_file())));
  };
  CHECK(stack_with(0) == "leaf");
  CHECK(stack_with(1'000'000) == "?");
}

}  // namespace t2s::test
