// Text from a trace stays text, whichever language it is written into.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// With its quotes.
std::string json_string(std::string_view text);
// For XML and HTML, as text or as an attribute.
std::string xml_text(std::string_view text);
// For the inside of a quoted string in Graphviz.
std::string dot_text(std::string_view text);
// For a frame in folded stacks, which have no escapes.
std::string folded_name(std::string_view text);

}  // namespace t2s
