// Files and processes for tests.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "speedscope_check.hpp"

namespace t2s::test {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;
};

// A folder that goes with this object.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] std::string path(const std::string& name = {}) const;
  // Makes its folders, and returns its path.
  std::string write(const std::string& name, std::string_view bytes);
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

  // Runs a line of sh in the folder, where `t2s` is the program.
  Ran run(const std::string& line);
  // Returns what the line printed. Throws if any command of it fails, so that no check can pass on empty output.
  std::string succeed(const std::string& line);

 private:
  std::string folder_;
};

// A file of the project.
std::string project_path(const std::string& name);
// A file of the corpus of real traces. Without a corpus it says that the test was skipped.
std::optional<std::string> corpus_path(const std::string& name);
// Unpacked, if it is gzipped.
std::string read_unpacked(const std::string& path);
// Tab-separated values, without their heading.
std::vector<std::vector<std::string>> read_table(const std::string& path);
Stacks parse_folded(const std::string& text);

}  // namespace t2s::test
