// Traces that were changed on their way to us, by a shell, an editor, a version control system or a log. Naming the
// cause is safer than undoing it. Each description follows "is".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace t2s {

struct BinaryClues {
  bool was_decoded = false;    // from UTF-16, by its byte order mark
  bool has_signature = false;  // of a recording
  bool failed_to_unpack = false;
};

// For a binary file that something took for text.
std::optional<std::string_view> describe_altered_binary(std::string_view head, BinaryClues clues);
// For text in an encoding, or with line ends, that we do not read.
std::optional<std::string_view> describe_unreadable_text(std::string_view head);
// For text with colour codes in it, or with a prefix on most of its lines.
std::optional<std::string> describe_decorated_text(std::string_view head);
// For text with no-break spaces. A name may have one, so this is asked only of text that no reader takes.
std::optional<std::string> describe_no_break_spaces(std::string_view head);

}  // namespace t2s
