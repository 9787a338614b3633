// The libFuzzer entry. T2S_FUZZ_TARGET picks the target, and its seeds are written to the folder in T2S_FUZZ_SEEDS.
#include <cstdint>
#include <cstdlib>

#include "targets.hpp"
#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/io/system.hpp"

namespace {

const t2s::test::FuzzTarget* chosen = nullptr;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  std::string names;
  for (const auto& target : t2s::test::fuzz_targets()) {
    names.append(target.name).append("\n");
    if (target.name == t2s::environment_variable("T2S_FUZZ_TARGET")) chosen = &target;
  }
  if (chosen == nullptr) {
    t2s::File::standard_output().write(names);
    std::_Exit(0);
  }
  const std::string folder = t2s::environment_variable("T2S_FUZZ_SEEDS");
  int number = 0;
  for (const std::string& seed : folder.empty() ? std::vector<std::string>() : chosen->seeds()) {
    t2s::OutputFile file(t2s::join_path(folder, "seed-" + std::to_string(++number)));
    file.write(seed);
    file.commit();
  }
  // A perf.data that only perf decodes must not start the real perf.
  ::setenv("PATH", "/nonexistent", 1);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static_cast<void>(chosen->run({reinterpret_cast<const char*>(data), size}));
  return 0;
}
