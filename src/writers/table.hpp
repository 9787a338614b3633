// A report's table, for a terminal or for Markdown: columns of numbers, then one of names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/writers/report_style.hpp"

namespace t2s {

class Table {
 public:
  // Markdown has a column for the asides, under `aside_heading`.
  explicit Table(std::vector<std::string> headings, std::string aside_heading = "Module")
      : rows_{{std::move(headings), {}, 0}}, aside_heading_(std::move(aside_heading)) {}

  // The last cell is the name. `aside` follows it where there is room.
  void add_row(std::vector<std::string> cells, std::string aside = {}, std::size_t indent = 0);
  void write(const ReportStyle& style, Output& out) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string aside;
    std::size_t indent;
  };
  void write_plain(std::optional<std::size_t> width, Output& out) const;
  void write_markdown(Output& out) const;

  std::vector<Row> rows_;
  std::string aside_heading_;
};

// A line of prose above or below a table.
void write_line(std::string_view text, const ReportStyle& style, Output& out);

}  // namespace t2s
