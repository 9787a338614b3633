// The words and the table of a check, which its text, its Markdown and its page share.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/writers/check_writer.hpp"

namespace t2s {

struct CheckText {
  explicit CheckText(const CheckReport& report);

  struct Row {
    std::vector<std::string> cells;  // under `headings`; the last is the name
    std::string place;
  };

  std::string headline;
  std::vector<std::string> findings;
  std::vector<std::string> headings;
  std::vector<Row> rows;
  std::vector<std::string> footnotes;
};

std::string_view verdict_name(CheckVerdict verdict);
// The rows that a report shows.
std::size_t shown_row_count(const CheckReport& report, bool is_for_people);

}  // namespace t2s
