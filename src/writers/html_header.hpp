// The top of a page. It is plain HTML, so that it can be read where scripts are blocked, as in a preview.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/writers/html.hpp"

namespace t2s {

void write_page_header(const Page& page, Output& out);

// The functions with most self weight.
void write_still_table(const StackSource& source, std::size_t most_rows, Output& out);

struct ComparisonHeader {
  std::string verdict;  // "pass", "regression" or "unsure"; empty if nothing was judged
  std::string headline;
  std::vector<std::string> paragraphs;
  // A table whose last two columns are a function and its place.
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> footnotes;
  std::vector<std::string> warnings;
  About old_about;
  About new_about;
};

void write_comparison_header(const ComparisonHeader& header, Output& out);

}  // namespace t2s
