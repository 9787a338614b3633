#include "trace2speedscope/symbols/symbolize.hpp"

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/symbols/code_snapshot.hpp"

namespace t2s::test {
namespace {

// It knows the module "app", in which the offset 0x510 lies in two inlined calls.
class ListedSymbols : public Symbolizer {
 public:
  void load(std::span<const CodeModule* const> modules) override {
    for (const CodeModule* module : modules) loaded.insert(module->name);
  }
  [[nodiscard]] bool has_symbols(const CodeModule& module) const override { return module.name == "app"; }
  void symbolize(const CodeModule& /*module*/, ModuleOffset offset, std::vector<Frame>& chain) override {
    asked.push_back(offset.bytes);
    if (offset.bytes != 0x510) return;
    chain.push_back({.name = "outer", .kind = FrameKind::native});
    chain.push_back({.name = "middle", .kind = FrameKind::native, .inlined = true});
    chain.push_back({.name = "inner", .kind = FrameKind::native, .inlined = true});
  }

  std::set<std::string> loaded;
  std::vector<std::uint64_t> asked;
};

}  // namespace

TEST_CASE("a symbolizer is asked once for each offset, and its chain becomes frames", "[symbols]") {
  StackSource source;
  UnnamedStacks unnamed;
  const MetricId metric = source.metric_id(sample_count());
  // The two processes have the same files at different addresses.
  for (const std::uint64_t base : {0x10000U, 0x70000U}) {
    const ProcessId process = source.add_process({});
    const CodeChange start = CodeChange::present_at_start();
    unnamed.code.add_mapping(process, {base, 0x100, start}, {.name = "app", .build_id = "ab", .file_offset = 0x500});
    unnamed.code.add_image(process, {base + 0x100, 0x100, start}, {"bare"});
    unnamed.code.add_image(process, {base + 0x200, 0x100, start}, {"unsampled"});
    AddressStackId stack = AddressStackId::root;
    for (const std::uint64_t offset : {0x20U, 0x10U, 0x100U}) stack = unnamed.stacks.child(stack, {base + offset});
    const Run run{.weight = 1, .stack = to_run_stack(stack)};
    source.tracks.push_back({source.add_thread({process, 1, {}}), metric, false, {run}});
  }
  ListedSymbols symbols;
  Diagnostics diagnostics;
  symbolize(source, unnamed, symbols, diagnostics);
  CHECK(stacks_of(source) == Stacks{{"app!?;app!outer;app!middle;app!inner;bare!?", 2}});
  CHECK(symbols.loaded == std::set<std::string>{"app", "bare"});
  CHECK(symbols.asked == std::vector<std::uint64_t>{0x510, 0x520});
}

TEST_CASE("in a snapshot of the code, the latest of overlapping functions wins", "[symbols]") {
  CodeMap code;
  code.add_function({}, {100, 100, CodeChange::load(1)}, {.name = "wide"});
  code.add_function({}, {140, 20, CodeChange::load(2)}, {.name = "inside"});
  code.add_function({}, {190, 20, CodeChange::load(3)}, {.name = "across"});
  code.add_function({}, {110, 10, CodeChange::load(0)}, {.name = "replaced"});
  code.add_function({}, {300, 0, CodeChange::load(4)}, {.name = "empty"});
  const CodeSnapshot snapshot(code, {});
  const std::map<std::uint64_t, std::string> expected{{99, ""},        {100, "wide"}, {115, "wide"},
                                                      {140, "inside"}, {160, "wide"}, {190, "across"},
                                                      {209, "across"}, {210, ""},     {300, ""}};
  for (const auto& [address, name] : expected) {
    CAPTURE(address);
    CHECK(snapshot.function_at(address).value_or(Frame{}).name == name);
  }
}

}  // namespace t2s::test
