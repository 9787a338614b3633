// Files that people hand to a trace converter by mistake, and what to do instead.
#include <algorithm>
#include <array>

#include "input_formats.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

using namespace std::string_view_literals;

struct NearMiss {
  std::string_view starts_with;
  std::string_view holds;
  std::string_view description;
};

constexpr std::string_view serializer = "\x14\0\0\0!FastSerialization.1"sv;
constexpr std::string_view chromium =
    "a Chromium trace, which we write but do not read; open it in Perfetto or speedscope";
constexpr std::string_view web_page = "an HTML page, not a trace; a download may have failed or needed a login";
constexpr std::string_view utf32 = "text in UTF-32; save it as UTF-8";
constexpr std::string_view other_archive = "compressed in a way we do not open (only gzip and zip); unpack it first";

constexpr std::array near_misses{
    NearMiss{serializer, "GCHeapDump",
             "a .gcdump heap snapshot, which has no samples; open it in PerfView or Visual Studio"},
    NearMiss{serializer, "",
             "an .etlx file, TraceEvent's index of a trace; give the .nettrace or .etl that it was made from"},
    NearMiss{"version https://git-lfs", "", "a Git LFS pointer, not the file itself; run `git lfs pull`"},
    NearMiss{"\x7F"
             "ELF",
             "CORE", "a core dump, which has no samples; open it in a debugger"},
    NearMiss{"\x7F"
             "ELF",
             "", "an ELF program or core dump, not a trace"},
    NearMiss{"\xFF\xFE\0\0"sv, "", utf32},
    NearMiss{"\0\0\xFE\xFF"sv, "", utf32},
    NearMiss{"MDMP", "", "a Windows memory dump, which has no samples; open it in a debugger"},
    NearMiss{"MZ", "PE\0\0"sv, "a Windows program or library, not a trace"},
    NearMiss{"Microsoft C/C++ MSF", "", "a PDB symbol file, not a trace; name its folder with --symbols"},
    NearMiss{"BSJB", "", "a portable PDB symbol file, not a trace"},
    NearMiss{"\xD0\xCF\x11\xE0", "",
             "an OLE compound file, as some .diagsession files are, and we read only the zip kind; run `VSDiagnostics "
             "expandDiagSession FILE` and give the .etl, or record with `PerfView collect` or `wpr -start CPU`"},
    NearMiss{"SIMPLEPERF", "", "a simpleperf protobuf report; give the text that report_sample.py prints"},
    NearMiss{"FLR\0"sv, "", "a Java Flight Recorder file; convert it to folded stacks first"},
    NearMiss{"\xFD"
             "7zXZ",
             "", other_archive},
    NearMiss{"\x28\xB5\x2F\xFD", "", other_archive},
    NearMiss{"BZh", "1AY&SY", other_archive},
    NearMiss{"7z\xBC\xAF", "", other_archive},
    NearMiss{"Rar!", "", other_archive},
    NearMiss{"", "\0ustar"sv, "a tar archive; unpack it first"},
    NearMiss{"{", "\"traceEvents\"", chromium},
    NearMiss{"[", "\"ph\"", chromium},
    NearMiss{"{", "\"callFrame\"", "a V8 .cpuprofile, which we do not read; speedscope opens it as it is"},
    NearMiss{"{", "", "JSON, but not a speedscope profile"},
    NearMiss{"<", "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">",
             "a page that this program wrote, which it does not read; give the trace or a speedscope file of it"},
    NearMiss{"<", "<html", web_page},
    NearMiss{"<", "<HTML", web_page},
    NearMiss{"<!DOCTYPE html", "", web_page},
    NearMiss{"<!doctype html", "", web_page},
    NearMiss{"<", "<svg", "an SVG picture; give the trace or the folded stacks that it was drawn from"},
    NearMiss{"<?xml", "", "an XML document, not a trace; a download may have failed"},
    NearMiss{"#", "# Samples: ", "the output of `perf report`; give that of `perf script`, or the perf.data itself"},
};

// It has no magic number: only protobuf fields with low numbers, one after the other.
bool looks_like_pprof(std::string_view head) {
  ByteCursor fields(head);
  int count = 0;
  try {
    for (; count < 16 && !fields.at_end(); ++count) {
      const std::uint8_t key = fields.u8();
      if (key < 8 || key >= 128 || (key & 5U) != 0) return false;
      const std::uint64_t value = fields.varint();
      if ((key & 2U) != 0) fields.skip(value);
    }
  } catch (const Error&) {
    return false;
  }
  return count >= 6 && head.find('\0') != npos;
}

bool is_text_with_zeros(std::string_view head) {
  const auto is_text = [](char c) { return c == '\0' || is_blank(c) || (c >= ' ' && c < '\x7F'); };
  return head.find('\0') != npos && contains(head, "\n") && std::all_of(head.begin(), head.end(), is_text);
}

}  // namespace

std::optional<std::string_view> describe_near_miss(std::string_view head) {
  constexpr std::size_t bytes_searched = 8192;
  const std::string_view start = trim_front(head).substr(0, bytes_searched);
  for (const NearMiss& miss : near_misses) {
    if (start.starts_with(miss.starts_with) && contains(start, miss.holds)) return miss.description;
  }
  if (is_text_with_zeros(start)) return "text with NUL bytes in it; remove them with `tr -d '\\000'`";
  if (looks_like_pprof(head)) return "a pprof profile, which we write but do not read; open it with `go tool pprof`";
  return std::nullopt;
}

}  // namespace t2s
