#include "table.hpp"

#include <algorithm>

#include "clip_name.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// Where no terminal gives a width. A C++ name can be a thousand letters long, and JSON has it whole.
constexpr std::size_t usual_name_width = 100;

// In a code span nothing is markup. Only the table's own bar needs an escape, and the fence must outdo any backticks.
std::string markdown_code(std::string_view text) {
  if (text.empty()) return {};
  std::string fence = "`";
  while (contains(text, fence)) fence += '`';
  const std::string padding = fence.size() > 1 ? " " : "";
  // Some renderers let a backslash cancel the escape of a bar after it.
  const std::string body = replace_all(replace_all(printable(text), "\\|", "\\\u200B|"), "|", "\\|");
  return fence + padding + body + padding + fence;
}

}  // namespace

void Table::add_row(std::vector<std::string> cells, std::string aside, std::size_t indent) {
  rows_.push_back({std::move(cells), std::move(aside), indent});
}

void Table::write(const ReportStyle& style, Output& out) const {
  if (style.format == ReportFormat::markdown) {
    write_markdown(out);
  } else {
    write_plain(style.width, out);
  }
}

void Table::write_plain(std::optional<std::size_t> width, Output& out) const {
  constexpr std::size_t least_name_width = 8;
  std::vector<std::size_t> widths(rows_.front().cells.size() - 1);
  for (const Row& row : rows_) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], display_width(row.cells[column]));
    }
  }
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      line.append(widths[column] - display_width(row.cells[column]), ' ').append(row.cells[column]).append("  ");
    }
    line.append(row.indent, ' ');
    const std::size_t taken = display_width(line);
    const std::size_t room = width ? std::max(*width, taken + least_name_width) - taken : usual_name_width;
    const std::string name = clip_name(printable(row.cells.back()), room);
    const std::string aside = row.aside.empty() ? "" : "  (" + clip_name(printable(row.aside), usual_name_width) + ")";
    const bool has_room = !width || display_width(printable(row.cells.back())) + display_width(aside) <= room;
    out << line << name << (has_room ? aside : "") << '\n';
  }
}

void Table::write_markdown(Output& out) const {
  const bool has_asides = std::any_of(rows_.begin(), rows_.end(), [](const Row& row) { return !row.aside.empty(); });
  const std::vector<std::string>& headings = rows_.front().cells;
  out << "| " << join(headings, " | ") << (has_asides ? " | " + aside_heading_ : "") << " |\n";
  for (std::size_t column = 1; column < headings.size(); ++column) out << "| ---: ";
  out << (has_asides ? "| --- | --- |\n" : "| --- |\n");
  for (auto row = rows_.begin() + 1; row != rows_.end(); ++row) {
    std::vector<std::string> cells = row->cells;
    cells.back() = markdown_code(clip_name(printable(cells.back()), usual_name_width));
    if (has_asides) cells.push_back(markdown_code(clip_name(printable(row->aside), usual_name_width)));
    out << "| " << join(cells, " | ") << " |\n";
  }
}

void write_line(std::string_view text, const ReportStyle& style, Output& out) {
  if (style.format != ReportFormat::markdown) {
    out << clip_back(printable(text), style.width.value_or(SIZE_MAX)) << '\n';
    return;
  }
  for (const char c : printable(text)) out << (contains("\\`*_[]<>&|#!~@$", {&c, 1}) ? "\\" : "") << c;
  out << "\n\n";
}

}  // namespace t2s
