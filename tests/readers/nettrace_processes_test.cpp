// Processes that were killed, that `dotnet` hosts, or that share an archive.
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/nettrace_builder.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/dotnet_host.hpp"

namespace t2s::test {
namespace {

std::string method_details_payload(std::uint64_t method) {
  return ByteWriter().u64(method).u64(0).u32(0).u32(0).u64(1).str();
}

std::string entry_point_payload(std::uint64_t method, std::string_view name, std::uint64_t address) {
  return ByteWriter().u64(method).bytes(utf16z("T") + utf16z(name) + utf16z("void  ()")).u64(address).u16(0).str();
}

// Main and Parse are precompiled, and Hot was compiled into the gap between them.
NettraceBuilder killed_process(bool from_its_start = true) {
  constexpr std::string_view runtime = NettraceBuilder::runtime;
  NettraceBuilder trace;
  if (from_its_start) trace.event({runtime, 187}, 1, 0, runtime_version_payload(2, 10, 0));
  trace.event({runtime, 152}, 1, 1, module_payload(1, "/x/App.dll"));
  for (const auto& [address, name] : {std::pair{0x1000U, "Main"}, {0x3000U, "Parse"}, {0U, "Hot"}}) {
    trace.event({runtime, 72}, 1, 2, method_details_payload(address + 1));
    trace.event({runtime, 159}, 1, 2, entry_point_payload(address + 1, name, address));
  }
  trace.event({runtime, 143}, 1, 3, method_payload(0x2000, 0x100, "T", "Hot"));
  return trace.sample(1, 1000, {0x3500, 0x2010, 0x1F00}).sample(1, 2000, {0x900000, 0x2800, 0x1010});
}

}  // namespace

TEST_CASE("without a rundown, precompiled frames belong to the entry point below them", "[nettrace]") {
  const Loaded loaded = load_bytes(killed_process().so_far());
  CHECK(loaded.stacks() == Stacks{{"App!T.Main();App!T.Hot();App!T.Parse()", ms}, {"App!T.Main();?!?;?!?", ms}});
  CHECK_THAT(loaded.messages(), has("cut off") && !has("names are missing"));
}

TEST_CASE("entry points name nothing if some may be missing", "[nettrace]") {
  NettraceBuilder with_loss = killed_process();
  with_loss.lose_samples(1, 1).event({NettraceBuilder::runtime, 80}, 1, 2500, utf16z("Oops"));
  for (const std::string& trace : {killed_process(false).so_far(), with_loss.so_far()}) {
    const Loaded loaded = load_bytes(trace);
    CHECK(loaded.stacks().count("?!?;App!T.Hot();?!?") == 1);
    CHECK_THAT(loaded.messages(), has("names are missing"));
  }
}

TEST_CASE("the application is the assembly that dotnet runs, and never an argument", "[nettrace]") {
  for (const auto& [line, application] : std::vector<std::pair<std::string, std::string>>{
           {"/usr/bin/dotnet /srv/My.Shop.dll --key secret.dll", "My.Shop"},
           {"dotnet exec --depsfile a.json --runtimeconfig b.json /t/testhost.dll --port 1", "testhost"},
           {R"("C:\Program Files\dotnet\dotnet.exe" "D:\My Apps\Shop.DLL")", "Shop"},
           {"/opt/my tools/dotnet /srv/my apps/Shop.dll x.dll", "Shop"},
           {"dotnet test Tests.dll", ""},
           {"/srv/Shop secret.dll", ""},
           {"dotnet exec --depsfile", ""},
           {"", ""}}) {
    CAPTURE(line);
    CHECK(hosted_application_in(line) == application);
  }
}

TEST_CASE("dotnet X.dll is X in the readable view only, and both names select it in either view", "[nettrace]") {
  const std::string trace =
      NettraceBuilder().sample(1, 0, {0x1000}).method(0x1000, "A").finish("/usr/bin/dotnet /srv/Shop.dll");
  for (const View view : {View::raw, View::readable}) {
    Options options;
    options.reshaping.view = view;
    for (const char* name : {"shop", "Shop.dll", "dotnet"}) {
      options.selection.processes = {name};
      CHECK(load_bytes(trace, options).source.processes.at(0).name == (view == View::raw ? "dotnet" : "Shop"));
    }
    options.selection.processes = {"Sho"};
    CHECK_FALSE(load_error(trace, options).empty());
  }
}

TEST_CASE("an archive of processes is one input, in which only some need have the metric", "[nettrace]") {
  const std::string quiet = NettraceBuilder().sample(1, 9000, {0x1000}).method(0x1000, "Quiet").finish();
  const std::string archive = build_zip({{"process-1-10.nettrace", quiet},
                                         {"process-2-11.nettrace", nettrace_specimen()},
                                         {"process-3-12.nettrace", nettrace_specimen()}});
  const Loaded loaded = load_bytes(archive);
  CHECK(loaded.messages().empty());
  CHECK(loaded.source.processes.size() == 3);
  CHECK(loaded.source.about.input_count == 1);
  CHECK(loaded.source.about.span == 9 * ms);
  CHECK(load_bytes(archive, with_metric("exceptions")).stacks() == Stacks{{"App!T.Main();System.FormatException", 2}});
  CHECK_THAT(load_error(archive, with_metric("cycles")), has("has no metric 'cycles'") && has("exceptions"));

  CHECK(load_bytes(build_zip({{"process-1-10.nettrace", "junk"}, {"process-2-11.nettrace", quiet}})).damaged());
  CHECK_THAT(load_error(build_zip({{"process-1-10.nettrace", "junk"}})), has("holds no trace that can be read"));
}

}  // namespace t2s::test
