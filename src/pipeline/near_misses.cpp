#include "near_misses.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

using namespace std::string_view_literals;

struct ForeignBinary {
  std::string_view starts_with;
  std::string_view holds;
  std::string_view description;
};

constexpr std::string_view fast_serialization = "\x14\0\0\0!FastSerialization.1"sv;
constexpr std::string_view elf_signature = "\177ELF";
constexpr std::string_view other_archive =
    "compressed in a way we do not open (only gzip, zstd and zip); unpack it first";
constexpr std::string_view gperftools =
    "a gperftools CPU profile, pprof's older format, which we do not read; `go tool pprof -proto PROGRAM FILE` makes a "
    "pprof profile of it";
constexpr std::string_view otlp =
    "OpenTelemetry's OTLP data, which we do not read; export the profile from its backend as pprof or folded stacks";
constexpr std::string_view cprofile =
    "the output of Python's cProfile, which has calls but no stacks; record with `py-spy record --format speedscope`";

constexpr std::array foreign_binaries{
    ForeignBinary{fast_serialization, "GCHeapDump",
                  "a .gcdump heap snapshot, which has no samples; open it in PerfView or Visual Studio"},
    ForeignBinary{fast_serialization, "",
                  "an .etlx file, TraceEvent's index of a trace; give the .nettrace or .etl that it was made from"},
    ForeignBinary{elf_signature, "CORE", "a core dump, which has no samples; open it in a debugger"},
    ForeignBinary{elf_signature, "", "an ELF program or core dump, not a trace"},
    ForeignBinary{"MDMP", "\0"sv, "a Windows memory dump, which has no samples; open it in a debugger"},
    ForeignBinary{"MZ", "PE\0\0"sv, "a Windows program or library, not a trace"},
    ForeignBinary{"Microsoft C/C++ MSF", "\0"sv, "a PDB symbol file, not a trace; name its folder with --symbols"},
    ForeignBinary{"BSJB", "\0"sv, "a portable PDB symbol file, not a trace"},
    ForeignBinary{
        "\xD0\xCF\x11\xE0", "",
        "an OLE compound file, as some .diagsession files are, and we read only the zip kind; run `VSDiagnostics "
        "expandDiagSession FILE` and give the .etl, or record with `PerfView collect` or `wpr -start CPU`"},
    ForeignBinary{"SIMPLEPERF", "\0"sv, "a simpleperf protobuf report; give the text that report_sample.py prints"},
    // Its header is the words 0, 3 and 0, of 64 or 32 bits.
    ForeignBinary{"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0"sv, "", gperftools},
    ForeignBinary{"\0\0\0\0\3\0\0\0\0\0\0\0"sv, "", gperftools},
    // Python's marshal of a dictionary whose first key is a tuple of three. A set top bit marks a shared object.
    ForeignBinary{"\xFB\xA9\3", "", cprofile},
    ForeignBinary{"\xFB)\3", "", cprofile},
    ForeignBinary{"{\xA9\3", "", cprofile},
    ForeignBinary{"{)\3", "", cprofile},
    ForeignBinary{"{(\3\0\0\0"sv, "", cprofile},
    ForeignBinary{"gmon", "\0"sv, "gprof's gmon.out, which has no stacks; open it with `gprof`"},
    ForeignBinary{"go 1.", " trace\0"sv,
                  "a Go execution trace; `go tool trace -pprof=sync FILE` makes a pprof profile of its waits"},
    ForeignBinary{"\x17\x08\x44tracing", "", "a trace-cmd recording; open it with `trace-cmd report`"},
    ForeignBinary{"JAVA PROFILE", "\0"sv, "a Java heap dump, which has no samples"},
    ForeignBinary{"SQLite format 3", "\0"sv, "an SQLite database, not a trace"},
    ForeignBinary{"\3757zXZ", "", other_archive},
    ForeignBinary{"\x04\x22\x4D\x18", "", other_archive},
    ForeignBinary{"BZh", "1AY&SY", other_archive},
    ForeignBinary{"7z\xBC\xAF", "", other_archive},
    ForeignBinary{"Rar!\x1A", "", other_archive},
    ForeignBinary{"", "\0ustar"sv, "a tar archive whose first header is cut off or damaged"},
};

struct ForeignText {
  std::string_view expression;
  std::string_view description;
};

// The first row that matches wins. With (?m), ^ is the start of any line; with (?s), a dot matches a line's end too.
constexpr std::array foreign_texts{
    ForeignText{R"(^version https://git-lfs)", "a Git LFS pointer, not the file itself; run `git lfs pull`"},
    ForeignText{R"re(^\{\s*"snapshot"\s*:)re",
                "a V8 heap snapshot, which has no samples; open it in Chrome's DevTools"},
    ForeignText{R"re((?s)^\{.*"(callFrame|hitCount)"\s*:)re",
                "JSON with V8's call frames, but not a whole .cpuprofile or .heapprofile; give the file as Node.js or "
                "DevTools saved it"},
    ForeignText{
        R"re((?s)^\{.*"meta"\s*:.*"(preprocessedProfileVersion|markerSchema|stackwalk|processType)"\s*:)re",
        "a Firefox Profiler file, as samply also writes, which we do not read; open it at profiler.firefox.com, or "
        "record again with `perf record -g`, or on macOS with `sample` or `xctrace`"},
    ForeignText{R"re((?s)^\{.*"(gc|missed)_samples"\s*:)re",
                "a profile of Ruby's stackprof, which we do not read; speedscope opens it as it is"},
    ForeignText{R"re(^\{"type": ?"(attached_probes|map)")re",
                "the JSON of `bpftrace -f json`; run bpftrace without -f, and give its text"},
    ForeignText{R"re(^\{"log":")re", "a container's log in Docker's JSON; give the file as the profiler wrote it"},
    ForeignText{R"re(^(\{\s*("[^"\n]*"\s*:|\})|\[\s*(\{\s*"|\]\s*$)))re",
                "JSON, but not a profile in any format that we read"},

    ForeignText{R"((?s)^<.*default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline')",
                "a page that this program wrote, which it does not read; give the trace or a speedscope file of it"},
    ForeignText{R"((?is)^(<!doctype html|<html|<.*<html).*(flame ?graph|speedscope))",
                "an HTML page with a flame graph; give the trace or the folded stacks that it was drawn from"},
    ForeignText{R"((?is)^(<!doctype html|<html|<.*<html))",
                "an HTML page, not a trace; a download may have failed or needed a login"},
    ForeignText{R"((?s)^(<.*)?<svg\s)", "an SVG picture; give the trace or the folded stacks that it was drawn from"},
    ForeignText{R"(^(<\?xml[^>]*>\s*)?<Error>)", "a server's error message in XML; a download may have failed"},
    ForeignText{R"((?m)^\s*<(trace-query-result|StackWindow|StackSource)>)",
                "the XML of xctrace or PerfView with other text above it; remove all that is not XML"},
    ForeignText{R"(^<\?xml)", "an XML document, not a trace"},

    ForeignText{R"((?s)^#.*# Samples: )",
                "the output of `perf report`; give that of `perf script`, or the perf.data itself"},
    ForeignText{R"((?m)^ Performance counter stats for )",
                "the output of `perf stat`, which has no stacks; record with `perf record -g`"},
    ForeignText{R"(^# tracer: )", "the kernel's ftrace text, which we do not read; open it in Perfetto"},
    ForeignText{R"((?ms)\A# callgrind format|^events: .*^fn=)",
                "a callgrind or cachegrind profile, which has calls but no stacks; open it in KCachegrind, or record "
                "with `perf record -g`"},
    ForeignText{R"((?ms)^time_unit: .*^snapshot=)", "a heap profile of valgrind's massif; open it with `ms_print`"},
    ForeignText{R"((?m)^CPU +ID +FUNCTION:NAME|^ +\S*`\S.*\n +\d+\r?$)",
                "the output of DTrace, but with no counted stacks; aggregate them, as in `@[ustack()] = count();`"},
    ForeignText{
        R"((?m)^Attach(ing|ed) \d+ probes?|^@\w*\[.*(\]: \d+)?\r?\n(    \S|@|\r?$))",
        "the output of bpftrace, but with no counted stacks; count them in a map, as in `@[ustack] = count();`"},
    ForeignText{R"((?m)^    - +\S.* \(\d+\)\r?\n +\d+\r?$)",
                "the output of a BCC tool in a layout that we do not know; run it with -f, which prints folded stacks"},
    ForeignText{
        R"((?m)^Analysis of sampling |^Call graph:\r?$)",
        "a report of macOS `sample` with no threads under a line `Call graph:`; give the whole text that it wrote"},
    ForeignText{R"(^(Weight|Bytes Used|Running Time)\t.*\tSymbol Name)",
                "a call tree copied from Instruments, which we do not read; give the XML that `xctrace export` writes "
                "of the .trace, or what speedscope exports of this text"},
    ForeignText{R"re(^"?Level"?,"?Function Name)re",
                "a call tree of Visual Studio's profiler in CSV, which we do not read; inferno-collapse-vsprof makes "
                "folded stacks of it"},
    ForeignText{R"((?m)^"?Function Stack"?,)",
                "a VTune report in CSV, which we do not read; inferno-collapse-vtune makes folded stacks of it"},
    ForeignText{R"(^(heap profile: |--- (contention|mutex|threadz)|\w+ profile: total \d|PeriodType: ))",
                "a pprof profile as text, which we do not read; save it without debug=1, or convert it with `go tool "
                "pprof -proto`"},
    ForeignText{R"((?m)^Full thread dump )",
                "a Java thread dump; FlameGraph's stackcollapse-jstack.pl makes folded stacks of several"},
    ForeignText{R"((?m)^goroutine \d+ \[)", "a dump of Go's goroutines, which has no samples"},
    ForeignText{R"(^--- Execution profile ---)",
                "async-profiler's text report; run it with `-o collapsed`, which prints folded stacks"},
    ForeignText{R"(^Flat profile:)", "a report of gprof, which has no stacks"},
    ForeignText{R"((?m)^ *\d+ function calls .*in [\d.]+ (CPU )?seconds|^ +ncalls +tottime +percall)", cprofile},
    ForeignText{R"(^v8-version,)",
                "V8's log from `node --prof`; record with `node --cpu-prof`, and give the .cpuprofile"},
    ForeignText{R"(^BeginHeader\r?\n)", "xperf's dump of a trace as text; give the .etl itself"},
    ForeignText{R"(^digraph )", "a Graphviz graph; give the trace or the folded stacks that it was drawn from"},
    ForeignText{R"((?m)\Adiff --git |\A--- .*\n\+\+\+ )", "a patch; give the files themselves"},
    ForeignText{R"(^(\S.* \[\d+( \d+)*\]\r?\n){2})",
                "folded stacks with their counts in brackets; each line has to end in a blank and one number"},
};

// The keys of a protobuf message's fields, as far as it goes. Nothing if it is no such message.
std::optional<std::vector<std::uint64_t>> protobuf_keys(ByteCursor fields) {
  constexpr std::uint64_t wire_types = 8;
  enum WireType : std::uint8_t { number = 0, eight_bytes = 1, with_length = 2, four_bytes = 5 };
  std::vector<std::uint64_t> keys;
  try {
    while (!fields.at_end()) {
      const std::uint64_t field_key = keys.emplace_back(fields.varint());
      if (field_key < wire_types) return std::nullopt;
      switch (field_key % wire_types) {
        case number: fields.varint(); break;
        case eight_bytes: fields.u64(); break;
        case with_length: fields.skip(fields.varint()); break;
        case four_bytes: fields.u32(); break;
        default: return std::nullopt;
      }
    }
  } catch (const Error&) {
    // The message goes on past the bytes that we have.
  }
  return keys;
}

// Neither has a signature, and both repeat field 1, as pprof does. In Perfetto's packets there are numbers that say who
// wrote them and when. OTLP has there a resource, its scopes and an address, and after them a dictionary.
std::optional<std::string_view> describe_protobuf(std::string_view head) try {
  constexpr std::uint64_t first_message = 0x0A;
  constexpr std::uint64_t second_message = 0x12;
  constexpr std::uint64_t third_message = 0x1A;
  constexpr std::array<std::uint64_t, 3> packet_numbers{0x18, 0x40, 0x50};  // the user, the time, the sequence
  // Text can pass for fields by chance, but has no small numbers.
  const auto outer = protobuf_keys(ByteCursor(head));
  if (!head.starts_with(first_message) || !outer || head.find_first_of("\0\1\2\3\4\5\6\x08\x10\x12"sv) == npos)
    return std::nullopt;
  ByteCursor fields(head.substr(1));
  const std::uint64_t size = fields.varint();
  const auto inner = protobuf_keys(fields.take(std::min<std::uint64_t>(size, fields.left())));
  if (!inner) return std::nullopt;
  const auto has_only = [](const std::vector<std::uint64_t>& keys, std::initializer_list<std::uint64_t> allowed) {
    return std::all_of(keys.begin(), keys.end(),
                       [&](std::uint64_t one) { return std::ranges::count(allowed, one) > 0; });
  };
  if (has_only(*outer, {first_message}) && std::ranges::find_first_of(*inner, packet_numbers) != inner->end()) {
    return "a Perfetto trace in protobuf, which we do not read; Perfetto's `traceconv json` writes its slices as trace "
           "events, and `traceconv profile` (with --perf for CPU samples) its stacks as pprof";
  }
  const bool is_otlp = has_only(*outer, {first_message, second_message}) &&
                       has_only(*inner, {first_message, second_message, third_message}) &&
                       std::ranges::count(*inner, second_message) > 0;
  return is_otlp ? std::optional(otlp) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> describe_foreign_binary(std::string_view head) {
  constexpr std::size_t bytes_searched = 8192;
  const std::string_view start = head.substr(0, bytes_searched);
  for (const ForeignBinary& binary : foreign_binaries) {
    if (start.starts_with(binary.starts_with) && contains(start, binary.holds)) return binary.description;
  }
  return describe_protobuf(head);
}

// OTLP has "profiles" and "samples", as speedscope does.
std::optional<std::string_view> describe_lookalike_json(std::string_view head) {
  static const FixedRegex otlp_start(
      R"re(^\{\s*"(resource(Profiles|_profiles)"|dictionary"\s*:\s*\{\s*"\w+(Table|_table)")\s*:)re");
  return otlp_start.occurs_in(trim_front(head)) ? std::optional(otlp) : std::nullopt;
}

std::optional<std::string_view> describe_foreign_folder(const std::vector<std::string>& names) {
  const auto is_of_instruments = [](const std::string& name) {
    const std::string path = formatted("/{}/", name);
    return path.ends_with("/form.template/") || contains(path, "/corespace/") || contains(path, "/instrument_data/");
  };
  if (std::none_of(names.begin(), names.end(), is_of_instruments)) return std::nullopt;
  return "an Instruments .trace bundle, which we do not read; give the XML from `xctrace export --input FILE.trace "
         "--xpath '/trace-toc/run/data/table[@schema=\"time-profile\"]'`";
}

std::optional<std::string_view> describe_foreign_text(std::string_view head) {
  static const std::vector<FixedRegex> regexes = [] {
    std::vector<FixedRegex> compiled;
    compiled.reserve(foreign_texts.size());
    for (const ForeignText& text : foreign_texts) compiled.emplace_back(text.expression);
    return compiled;
  }();
  constexpr std::size_t bytes_searched = 32'768;
  std::string_view start = head.substr(0, bytes_searched);
  // An indented line keeps its blanks, since some rows go by them.
  if (const std::string_view trimmed = trim_front(start); trimmed.find_first_of("{[<") == 0) start = trimmed;
  for (std::size_t index = 0; index < foreign_texts.size(); ++index) {
    if (regexes[index].occurs_in(start)) return foreign_texts[index].description;
  }
  return std::nullopt;
}

}  // namespace t2s
