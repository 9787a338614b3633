#include "pdb_procedure.hpp"

#include <algorithm>

#include "compressed_number.hpp"

namespace t2s {
namespace {

// A site is u32 parent, end, function | annotations. The second kind has a u32 count of calls before the annotations.
constexpr std::uint16_t inline_site_kind = 0x114D;
constexpr std::uint16_t counted_inline_site_kind = 0x115D;
constexpr std::uint16_t inline_site_end_kind = 0x114E;
constexpr std::size_t deepest_inlining = 1024;

// A site's annotations are a program that moves through the code and the source, and marks where ranges start.
enum class Annotation : std::uint8_t {
  padding,
  set_offset,
  set_chunk,  // of a procedure whose cold code was moved away; 0 is the main one
  start_range,
  end_range,
  set_file,
  move_line,
  line_count,
  range_kind,
  first_column,
  column_count,
  move_line_and_start_range,
  whole_range,
  last_column,
};

// The lowest bit is the sign.
std::int64_t annotation_signed(std::uint32_t value) {
  const std::int64_t size = value >> 1;
  return (value & 1) != 0 ? -size : size;
}

// `next` has the site and its function. A range ends where the next one starts, unless it is given a length.
void read_annotations(ByteCursor bytes, InlineSites::Range next, std::vector<InlineSites::Range>& ranges) {
  std::optional<InlineSites::Range> open;
  bool in_main_chunk = true;
  const auto end_at = [&](std::uint32_t end) {
    if (open && open->start < end) {
      open->end = end;
      ranges.push_back(*open);
    }
    open.reset();
  };
  const auto start_after = [&](std::uint32_t distance) {
    next.start += distance;
    end_at(next.start);
    if (in_main_chunk) open = next;
  };
  while (!bytes.at_end()) {
    const std::uint8_t code = bytes.u8();
    // Records are padded with zeros, or with bytes from 0xF1 up.
    if (code == 0 || code > 0xF0) break;
    const std::uint32_t operand = compressed_unsigned(bytes);
    switch (static_cast<Annotation>(code)) {
      case Annotation::set_offset: next.start = operand; break;
      case Annotation::set_chunk: in_main_chunk = operand == 0; break;
      case Annotation::start_range: start_after(operand); break;
      case Annotation::end_range: end_at(next.start += operand); break;
      case Annotation::set_file: next.file = operand; break;
      case Annotation::move_line: next.line_delta += annotation_signed(operand); break;
      case Annotation::move_line_and_start_range:
        next.line_delta += annotation_signed(operand >> 4);
        start_after(operand & 0xF);
        break;
      case Annotation::whole_range:
        // Unlike after end_range, the next distance counts from this range's start.
        start_after(compressed_unsigned(bytes));
        end_at(next.start + operand);
        break;
      case Annotation::line_count:
      case Annotation::range_kind:
      case Annotation::first_column:
      case Annotation::column_count:
      case Annotation::last_column: break;
      default: bytes.fail("an inlined call has an unknown annotation");
    }
  }
}

}  // namespace

InlineSites::InlineSites(ByteCursor records) {
  const std::uint32_t last_record = records.take(records.u16()).skip(2).at(procedure_record::last_record).u32();
  std::vector<std::uint32_t> open_sites{0};
  while (records.position() < last_record) {
    ByteCursor record = records.take(records.u16());
    const std::uint16_t kind = record.u16();
    if (procedure_record::has_kind(kind)) break;
    if (kind == inline_site_end_kind && open_sites.size() > 1) open_sites.pop_back();
    if (kind != inline_site_kind && kind != counted_inline_site_kind) continue;
    if (open_sites.size() > deepest_inlining) record.fail("inlined calls are nested more than 1,024 deep");
    const Range first{.site = static_cast<std::uint32_t>(inside_.size()), .function = record.skip(8).u32()};
    read_annotations(record.skip(kind == counted_inline_site_kind ? 4 : 0), first, inside_[open_sites.back()]);
    open_sites.push_back(first.site);
    inside_.emplace_back();
  }
  for (std::vector<Range>& ranges : inside_)
    std::stable_sort(ranges.begin(), ranges.end(), [](const Range& a, const Range& b) { return a.start < b.start; });
}

std::vector<const InlineSites::Range*> InlineSites::ranges_at(std::uint32_t offset) const {
  std::vector<const Range*> chain;
  for (std::uint32_t site = 0;; site = chain.back()->site) {
    const std::vector<Range>& ranges = inside_[site];
    const auto after =
        std::partition_point(ranges.begin(), ranges.end(), [&](const Range& range) { return range.start <= offset; });
    if (after == ranges.begin() || (after - 1)->end <= offset) return chain;
    chain.push_back(&*(after - 1));
  }
}

}  // namespace t2s
