#include "windows_command.hpp"

#include <algorithm>
#include <array>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

constexpr std::array<std::string_view, 4> program_extensions{".exe", ".com", ".cmd", ".bat"};

bool is_batch_file(std::string_view path) {
  return remove_suffix_any_case(path, ".cmd") || remove_suffix_any_case(path, ".bat");
}

// C:\tools and \\server\tools are absolute. C:tools and \tools depend on the current folder or drive.
bool is_absolute_on_windows(std::string_view folder) {
  const auto has_slash_at = [&](std::size_t index) { return folder.find_first_of("\\/", index) == index; };
  return (has_slash_at(0) && has_slash_at(1)) || (has_slash_at(2) && folder[1] == ':');
}

// The inverse of CommandLineToArgvW, for text that will stand between quotes: backslashes are doubled only before a
// quote, the closing one included.
std::string escaped_for_quotes(std::string_view argument) {
  std::string text;
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\');
}

std::string quoted_if_needed(const std::string& argument) {
  const bool is_plain = !argument.empty() && argument.find_first_of(" \t\n\"") == npos;
  return is_plain ? argument : '"' + escaped_for_quotes(argument) + '"';
}

// cmd.exe has no reliable way to escape % on its command line, but it expands variables only once. So each word goes
// into a variable, and the line holds their names between quotes, where & and | mean nothing:
//   cmd.exe /d /v:off /s /c ""%T2S_WORD_0%" "%T2S_WORD_1%""
WindowsCommand batch_command(const std::vector<std::string>& words, const std::string& interpreter) {
  // The first setting keeps the batch file from finding its own programs, such as node, in the current folder.
  WindowsCommand command{interpreter, {}, {{"NoDefaultCurrentDirectoryInExePath", "1"}}};
  std::vector<std::string> references;
  for (const std::string& word : words) {
    if (word.find_first_of("\"\r\n") != npos)
      throw Error::in_file(words.front(), "cannot start: a batch file cannot safely be given a quote or a line break");
    const std::string variable = formatted("T2S_WORD_{}", references.size());
    // An empty variable does not exist, and its name would be passed as it is.
    references.push_back(word.empty() ? R"("")" : formatted(R"("%{}%")", variable));
    if (!word.empty()) command.environment.emplace_back(variable, escaped_for_quotes(word));
  }
  command.line = formatted(R"(cmd.exe /d /v:off /s /c "{}")", join(references, " "));
  return command;
}

}  // namespace

std::vector<std::string> windows_program_candidates(std::string_view name, std::string_view path_variable) {
  std::vector<std::string> stems;
  if (name.find_first_of("\\/:") != npos) {
    stems.emplace_back(name);
  } else {
    for (const std::string_view entry : split(path_variable, ';')) {
      const std::string folder = replace_all(trim(entry), "\"", "");
      if (is_absolute_on_windows(folder))
        stems.push_back(formatted("{}{}{}", folder, folder.ends_with('\\') ? "" : "\\", name));
    }
  }
  const auto ends_name = [lowered = to_lower(name)](std::string_view ending) { return lowered.ends_with(ending); };
  if (std::any_of(program_extensions.begin(), program_extensions.end(), ends_name)) return stems;
  // The name alone is not tried: beside speedscope.cmd, npm puts a script for Unix shells named speedscope.
  std::vector<std::string> candidates;
  for (const std::string& stem : stems) {
    for (const std::string_view extension : program_extensions) candidates.push_back(stem + std::string(extension));
  }
  return candidates;
}

WindowsCommand windows_command(const std::string& program, const std::vector<std::string>& words,
                               const std::string& interpreter) {
  std::vector<std::string> arguments = words;
  if (is_batch_file(program)) {
    arguments.front() = program;
    return batch_command(arguments, interpreter);
  }
  std::transform(arguments.begin(), arguments.end(), arguments.begin(), quoted_if_needed);
  return {program, join(arguments, " "), {}};
}

}  // namespace t2s
