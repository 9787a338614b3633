#include "targets.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "elf_targets.hpp"
#include "perf_data.hpp"
#include "readers/clr/code_events.hpp"
#include "readers/etl/xpress.hpp"
#include "readers/perf/jit_maps.hpp"
#include "readers/perf_script/chunk_parser.hpp"
#include "record/trace_copy.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/managed_builders.hpp"
#include "support/pdb_builder.hpp"
#include "support/specimens.hpp"
#include "symbols/embedded_pdb.hpp"
#include "task_events.hpp"
#include "trace2speedscope/base/dotnet_host.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/record/protocol.hpp"
#include "trace2speedscope/symbols/demangle.hpp"
#include "trace2speedscope/symbols/dotnet_map_names.hpp"
#include "trace2speedscope/symbols/pdb_sources.hpp"
#include "trace2speedscope/symbols/portable_pdb.hpp"
#include "trace2speedscope/symbols/undecorate_msvc.hpp"

namespace t2s::test {
namespace {

using Seeds = std::vector<std::string>;

void require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

// No input here is as long as a chunk, so the search for a chunk's end is called by itself.
void read_perf(std::string_view bytes) {
  const std::size_t length = perf::whole_samples_length(bytes, perf::detect_style(bytes));
  require(length == 0 || bytes.at(length - 1) == '\n', "a chunk ends inside a line");
  read_as("perf", bytes);
}

// Source lines are read only for a command that needs them.
void read_speedscope_twice(std::string_view bytes) {
  read_as("speedscope", bytes);
  Options by_line;
  by_line.input_format = "speedscope";
  by_line.report.subject = TopSubject::line;
  load_bytes(std::string(bytes), by_line);
}

void decompress(std::string_view bytes) {
  std::string output(4096, '\0');
  require(etl::decompress_xpress(bytes, output) <= output.size(), "more output than room");
  output.resize(bytes.size());
  require(etl::decompress_xpress(compress_xpress(bytes), output) == bytes.size() && output == bytes, "no round trip");
}

void read_pdb(std::string_view bytes) {
  const MsfFile file(memory_storage(std::string(bytes)));
  require(file.identity().guid.size() == 32, "a GUID of the wrong length");
  const Pdb pdb(file);
  for (std::uint32_t offset = 0; offset < 0x4000; offset += 0x110) {
    if (const Pdb::Symbol* symbol = pdb.find(offset)) undecorate_msvc(symbol->name);
  }
  PdbSources sources(pdb);
  for (const Pdb::Symbol& procedure :
       std::span(pdb.procedures()).first(std::min<std::size_t>(pdb.procedures().size(), 16))) {
    for (std::uint32_t distance = 0; distance < 0x100; distance += 3) {
      const std::vector<PdbCall> calls = sources.calls_at(procedure.start + distance);
      require(calls.size() <= 1025, "inlined calls without bound");
      require(calls.empty() || calls.front().name == pdb.find(procedure.start + distance)->name,
              "the calls of another procedure");
    }
  }
}

void read_portable_pdb(std::string_view bytes) {
  const auto file = memory_storage(std::string(bytes));
  require(PortablePdb::guid_of(*file).size() == 32, "a GUID of the wrong length");
  const PortablePdb pdb(*file);
  for (std::uint32_t row = 0; row < 8; ++row) {
    std::uint32_t last_offset = 0;
    for (const SequencePoint& point : pdb.sequence_points(pdb.body_of(method_token(row)).value_or(method_token(row)))) {
      require(std::exchange(last_offset, point.il_offset) <= point.il_offset, "points out of order");
      require(pdb.document_path(point.document).size() <= 64 * limits::kibibyte, "a path without bound");
    }
  }
}

void read_assembly(std::string_view bytes) { read_embedded_pdb(*memory_storage(std::string(bytes))); }

// The runtime's maps are read only for lines in the readable view. A trace could name any file as its PDB, so the
// events go into a code map, and no symbols are searched for.
void read_il_map(std::string_view bytes) {
  CodeMap code;
  clr::CodeEvents events(code, clr::CodeEvents::ModuleCase::as_written, {.lines = true, .readable = true});
  for (ByteCursor rest(bytes); !rest.at_end();) {
    const auto provider = rest.u8() == 0 ? clr::Provider::runtime : clr::Provider::rundown;
    const std::uint32_t id = rest.u8();
    events.read({provider, id, 0, 8, rest.take(rest.u16())}, ProcessId{}, 1);
  }
  code.sort();
  const AddressSpace& space = code.space(ProcessId{});
  for (const CodeRange& range : space.functions) {
    const std::optional<CompiledMethod> method = code.method_of(space, range);
    for (std::uint64_t offset = 0; method && method->map != nullptr && offset < 0x100; offset += 8)
      require(method->map->il_offset_at(offset, offset % 16 == 0).value_or(0) < IlMap::epilog, "a mark as an offset");
  }
}

void read_map(std::string_view bytes) {
  perf::JitMap map;
  for (const std::string_view line : split(bytes, '\n')) {
    map.add_line(line);
    undecorate_msvc(line);
    demangle(line);
    Demangler().demangle_as_perf(line);
  }
  for (std::uint64_t address = 0; address < 0x400; address += 0x10)
    parse_dotnet_map_name(map.find(address).value_or(""));
}

void read_pattern(std::string_view bytes) {
  const std::string_view text = bytes.substr(std::min<std::size_t>(1, bytes.size()), 200);
  if (bytes.starts_with('t')) parse_duration(text);
  if (bytes.starts_with('s')) parse_size(text);
  for (const GroupRule& rule :
       parse_group_rules(text, bytes.starts_with('p') ? PatternSyntax::perfview : PatternSyntax::regex)) {
    const std::string_view name = "System.Private.CoreLib!System.String.Concat(class System.String)";
    require(rule.pattern.expand(name, rule.name).has_value() == rule.pattern.matches(name),
            "two answers to one question");
  }
}

void read_reply(std::string_view bytes) {
  if (bytes.starts_with('A')) {
    record::parse_greeting(bytes);
  } else {
    record::session_in_reply(bytes);
  }
}

std::string recorded_copy_of(std::string_view stream, std::size_t piece_size) {
  std::string copied;
  record::TraceCopy copy([&](std::string_view bytes) { copied += bytes; });
  for (std::size_t at = 0; at < stream.size(); at += piece_size) copy.add(stream.substr(at, piece_size));
  static_cast<void>(copy.end_of_events());
  copy.finish({{"gc", "pool"}, "dotnet", "App", 1, 500, {{1, "main", 400}}});
  return copied;
}

void copy_stream(std::string_view bytes) {
  const std::string copied = recorded_copy_of(bytes, 61);
  require(copied == recorded_copy_of(bytes, bytes.size()), "the copy depends on how the stream arrives");
  const auto same = static_cast<std::size_t>(
      std::mismatch(bytes.begin(), bytes.end(), copied.begin(), copied.end()).first - bytes.begin());
  require(copied.size() >= bytes.size() && copied.ends_with(bytes.substr(same)), "the copy lost bytes");
}

void read_command_line(std::string_view bytes) {
  require(hosted_application_in(bytes).size() <= bytes.size(), "a name that is longer than its line");
}

// The first two bytes choose the options.
void run_pipeline(std::string_view bytes) {
  ByteCursor choices(bytes);
  const std::uint16_t bits = choices.u16();
  const auto has = [bits](int bit) { return ((bits >> bit) & 1) != 0; };
  Options options;
  options.format = output_format_names()[(bits & 7U) % output_format_names().size()];
  options.all_threads = has(3);
  options.thread_frames = has(4) ? ThreadFrames::leaf : ThreadFrames::none;
  options.reshaping.collapse_recursion = has(5);
  options.reshaping.invert = has(6);
  options.reshaping.count_samples = has(7);
  options.reshaping.repair_stacks = has(8);
  options.reshaping.min_percent = has(9) ? 20 : 0;
  if (has(10)) options.reshaping.grouping.presets = {Preset::my_code};
  if (has(11)) options.max_size = 700;
  if (has(12)) options.selection.from = {1'500'000};
  if (has(13)) options.metric = "wall";
  if (has(14)) options.reshaping.names = NameStyle::full_names;
  const std::string written = convert_bytes(std::string(choices.rest()), options);
  require(written.size() <= options.max_size.value_or(UINT64_MAX), "over the size limit");
  require(options.format == "pprof" || valid_utf8(written) == written, "not UTF-8");
  if (options.format == "speedscope") parse_speedscope(written);
}

std::string sampled_allocation() {
  return ByteWriter().u32(0).u16(0).u64(1).bytes(utf16z("Node")).u64(1).u64(24).u64(0).str();
}

Seeds nettrace_seeds() {
  NettraceBuilder rare({6});
  rare.define_thread(1, 2, 3).number_stacks_from(9).sample(1, 0, {0x10}).number_stacks_from(4).sample(1, 5, {0x20});
  rare.event({NettraceBuilder::runtime, 303}, 1, 7, sampled_allocation()).lose_samples(2, 1).sequence_point(true);
  NettraceBuilder killed;
  killed.event({NettraceBuilder::runtime, 187}, 1, 0, runtime_version_payload(2, 10, 0));
  killed.event({NettraceBuilder::runtime, 72}, 1, 1, ByteWriter().u64(5).u64(0).u64(0).u64(1).str());
  killed.event({NettraceBuilder::runtime, 159}, 1, 1,
               ByteWriter().u64(5).bytes(utf16z("T") + utf16z("M") + utf16z("void ()")).u64(0x10).str());
  return {nettrace_specimen(),
          nettrace_specimen({4, 4, false}),
          nettrace_specimen({3, 4}),
          nettrace_specimen({6}),
          kernel_nettrace_specimen(),
          rare.finish(),
          recorded_copy_of(killed.sample(1, 2, {0x18}).so_far(), 100)};
}

// Enough samples of one thread for some to be released before the end.
std::string long_etl() {
  EtlBuilder trace({8, true});
  trace.interval(73, 1000).kernel(5, 72, ByteWriter().u32(10).u32(11).bytes(utf16z("named")).str());
  trace.clr(false, 303, 10, 11, sampled_allocation());
  for (std::uint64_t time = 1; time <= 530; ++time) {
    trace.at(time).sample(11, 0x10);
    if (time % 100 == 0) trace.stack({time, 10, 11}, {time % 200 == 0 ? trace.kernel_base() : 0x10});
  }
  return trace.finish();
}

Seeds etl_seeds() { return {long_etl(), etl_specimen({8, false, 1, 1024}), etl_specimen({4, true, 3, 1024})}; }

Seeds portable_pdb_seeds() {
  return {build_portable_pdb(portable_pdb_specimen()),
          build_portable_pdb({{"a", "b/c"}, {{{{0, 0}, {2, 70'000}, {300, 5, 2}}}, {{}, 1}}, some_guid, true})};
}

Seeds assembly_seeds() { return {build_assembly(portable_pdb_seeds().front()), build_assembly({}, true)}; }

Seeds il_map_seeds() {
  Seeds seeds;
  ManagedRun run = managed_run_specimen();
  for (const bool in_rundown : {false, true}) {
    run.in_rundown = in_rundown;
    ByteWriter seed;
    for (const auto& [id, payload] : run.code_events())
      seed.u8(in_rundown ? 1 : 0).u8(id).u16(payload.size()).bytes(payload);
    seeds.push_back(seed.str());
  }
  return seeds;
}

Seeds perf_seeds() {
  return {perf_specimen(), replace_all(perf_specimen(), "\n", "\r\n\r\n"),
          perf_specimen() + "a 10/11 [000] 5.1: PERF_RECORD_SWITCH IN\n", "app 12 cycles:\n\t 40 main (/a)\n\n",
          "app 12 1.5: cpu-clock:\n\t 40 f (/a)\n\napp 12 1.6: cpu-clock:\n"};
}

// Our own files: with a timeline, summed over two processes, and with source lines in both forms.
Seeds speedscope_seeds() {
  Options summed;
  summed.all_threads = true;
  summed.title = "title";
  summed.notes = {"note"};
  summed.reshaping.invert = true;
  const std::string from_py_spy =
      R"({"exporter":"py-spy","shared":{"frames":[{"name":"f","file":"a.py","line":3,"col":1},{"name":"[self]"}]},)"
      R"("profiles":[{"name":"cpu 1","unit":"seconds","samples":[[0,1]],"weights":[1]},)"
      R"({"name":"wall 1","unit":"seconds","samples":[[0]],"weights":[2]}]})";
  return {speedscope_specimen(),
          convert_bytes(nettrace_specimen()),
          convert_bytes(kernel_nettrace_specimen(), summed),
          convert_bytes(perf_specimen()),
          convert_bytes(perf_specimen(), summed),
          from_py_spy};
}

Seeds archive_seeds() {
  return {build_zip({{"a.etl", etl_specimen({8, true, 1, 1024})}, {"s\\app.pdb", pdb_specimen()}}, true),
          build_zip({{"t/perf.data.txt", "a 1/1 1.0: 1 cycles:\n\t10 [unknown] (/x/a.dll)\n"},
                     {"t/perf-1.map", "0 20 f\n"},
                     {"t/perfinfo-1.map", "ImageLoad;/x/a.dll;{g};0;\n"},
                     {"t/a.ni.{g}.map", "0 20 g\n"}}),
          build_zip({{"process-1-7.nettrace", nettrace_specimen()}, {"process-2-8.nettrace", nettrace_specimen()}}),
          gzipped(folded_specimen()) + gzipped(""), "\xFF\xFE" + utf8_to_utf16(folded_specimen())};
}

Seeds pipeline_seeds() {
  Seeds seeds;
  for (const std::string& trace :
       {nettrace_specimen(), etl_seeds().back(), perf_specimen(), folded_specimen(), speedscope_specimen()}) {
    for (std::uint64_t format = 0; format < output_format_names().size(); ++format)
      seeds.push_back(ByteWriter().u16(format).str() + trace);
  }
  return seeds;
}

Seeds reply_seeds() {
  return {ByteWriter().bytes("DOTNET_IPC_V1").u8(0).u16(28).u8(0xFF).u8(0).u16(0).u64(7).str(),
          ByteWriter().bytes("ADVR_V1").u8(0).u64(1).u64(2).u64(3).u16(0).str()};
}

}  // namespace

bool FuzzTarget::run(std::string_view bytes) const {
  try {
    parse(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void read_as(std::string format, std::string_view bytes) {
  Options options = with_metric(bytes.size() % 4 == 3 && format == "etl" ? "wall" : "");
  options.input_format = std::move(format);
  options.jobs = bytes.size() % 16 == 5 ? 2 : 1;
  load_bytes(std::string(bytes), options);
}

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> first{
      {"nettrace", [](std::string_view bytes) { read_as("nettrace", bytes); }, nettrace_seeds},
      {"etl", [](std::string_view bytes) { read_as("etl", bytes); }, etl_seeds},
      {"xpress", decompress, [] { return Seeds{compress_xpress(std::string(400, 'a') + folded_specimen())}; }},
      {"pdb", read_pdb,
       [] {
         return Seeds{pdb_specimen(), build_pdb(1, {{0x1000, 9, "f"}}, {{0x2000, 0x1000}}),
                      pdb_with_lines_specimen().finish()};
       }},
      {"elf", read_elf, elf_seeds},
      {"kallsyms", read_kallsyms, kallsyms_seeds},
      {"portable_pdb", read_portable_pdb, portable_pdb_seeds},
      {"assembly", read_assembly, assembly_seeds},
      {"il_maps", read_il_map, il_map_seeds},
      {"perf", read_perf, perf_seeds},
      {"perf_data", [](std::string_view bytes) { read_as("perf", bytes); }, perf_data_seeds},
      {"jit_dump", read_jit_dump, jit_dump_seeds},
      {"maps", read_map,
       [] {
         return Seeds{
             "10 40 void [A] B.C::D(string,valuetype [E]F)[T]\n0x20 8 "
             "f\n??0?$A@PEBDV?$B@$0BA@@@@@QEAA@XZ\n_ZN1a3$C$17h0123456789abcdefE\n",
             "_Z1fIJiiEEv1XIiiES0_IS1_S1_ES0_IS2_S2_ES0_IS3_S3_ES0_IS4_S4_EDp1YIT_S5_E\n",
             "_RINvC1a1fFG0_UK8rust_abiRL0_hQL1_hEhTuEKb1_L_DG_INtC1a1ThEp1xhB2_EL_E\n"};
       }},
      {"folded", [](std::string_view bytes) { read_as("folded", bytes); }, [] { return Seeds{folded_specimen()}; }},
      {"speedscope", read_speedscope_twice, speedscope_seeds},
      {"patterns", read_pattern,
       [] {
         return Seeds{"p[c] {%}!=>module $1;@a.b->", "r(\\w+)!.*->$1 $&"};
       }},
      {"replies", read_reply, reply_seeds},
      {"streams", copy_stream, [] { return Seeds{nettrace_specimen()}; }},
      {"commands", read_command_line, [] { return Seeds{R"(/a b/dotnet exec --depsfile "c d" /e f/G.dll h)"}; }},
      {"archives", [](std::string_view bytes) { load_bytes(std::string(bytes)); }, archive_seeds},
      {"tasks", follow_task_events, task_event_seeds},
      {"event_sources", read_with_event_sources, event_source_seeds},
      {"pipeline", run_pipeline, pipeline_seeds},
  };
  static const std::vector<FuzzTarget> targets = [] {
    std::vector<FuzzTarget> all = first;
    for (const auto more : {pprof_fuzz_targets, json_fuzz_targets, jfr_fuzz_targets, stack_reports_fuzz_targets}) {
      for (const FuzzTarget& target : more()) all.push_back(target);
    }
    return all;
  }();
  return targets;
}

}  // namespace t2s::test
