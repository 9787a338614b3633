#include "sandbox.hpp"

#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::test {

Sandbox::Sandbox() : folder_(join_path(temporary_folder(), "t2s-" + random_token().substr(0, 8))) {
  make_folders(folder_);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Sandbox::path(const std::string& name) const { return join_path(folder_, name); }

std::string Sandbox::write(const std::string& name, std::string_view bytes) {
  make_folders(folder_of(path(name)));
  OutputFile file(path(name));
  file.write(bytes);
  file.commit();
  return path(name);
}

std::string Sandbox::read(const std::string& name) const { return read_whole_file(path(name), SIZE_MAX); }

std::vector<std::string> Sandbox::names() const { return list_folder(folder_); }

Ran Sandbox::run(const std::string& line) {
  const std::string script = R"(cd "$FOLDER" || exit 99; t2s() { "$T2S" "$@"; }; )" + line;
  // A build for another processor needs a wrapper that starts the program in an emulator.
  const std::string wrapper = environment_variable("T2S_WRAPPER");
  ChildProcess shell({"sh", "-c", script}, ChildProcess::Streams::captured,
                     {{"FOLDER", folder_},
                      {"T2S", wrapper.empty() ? T2S_PROGRAM : wrapper},
                      {"TMPDIR", folder_},
                      {"XDG_CACHE_HOME", path("cache")},
                      {"_NT_SYMBOL_PATH", ""},
                      {"PERF_BUILDID_DIR", path("perf-cache")},
                      {"COLUMNS", ""},
                      {"no_proxy", "127.0.0.1"}});
  Input output(stream_source(std::move(shell.output()), std::make_shared<Meter>()));
  const std::string out(output.take(SIZE_MAX));
  return {shell.wait(), out, shell.error_text()};
}

std::string Sandbox::succeed(const std::string& line) {
  const Ran ran = run("set -e; " + line);
  if (ran.status != 0) throw std::logic_error(line + " failed: " + ran.err);
  return ran.out;
}

std::string project_path(const std::string& name) { return join_path(T2S_SOURCE_DIR, name); }

std::optional<std::string> corpus_path(const std::string& name) {
  const std::string corpus = environment_variable("T2S_CORPUS");
  if (!corpus.empty()) return join_path(corpus, name);
  std::cout << "skipped: set T2S_CORPUS to run the tests on " << name << '\n';
  return std::nullopt;
}

std::string read_unpacked(const std::string& path) { return std::string(Content::open(path).input().take(SIZE_MAX)); }

std::vector<std::vector<std::string>> read_table(const std::string& path) {
  const std::string text = read_unpacked(path);
  std::string_view rest = text;
  take_until(rest, '\n');
  std::vector<std::vector<std::string>> rows;
  while (!rest.empty()) {
    const std::vector<std::string_view> cells = split(take_until(rest, '\n'), '\t');
    rows.emplace_back(cells.begin(), cells.end());
  }
  return rows;
}

Stacks parse_folded(const std::string& text) {
  Stacks stacks;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string line(take_until(rest, '\n'));
    stacks[line.substr(0, line.rfind(' '))] += std::stoll(line.substr(line.rfind(' ')));
  }
  return stacks;
}

}  // namespace t2s::test
