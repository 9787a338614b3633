// The file that `record` writes its trace to. It is temporary while it grows. Once it is saved it has a plain name,
// and nothing but discard() removes it, so the recording outlives any failure of its conversion, even a kill.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s {

class TraceFile {
 public:
  // `wanted_path` is where the user wants to keep the trace, or empty. Without one, the trace gets a new name that
  // starts with `stem` and has that ending, in `folder`. Throws if the file could not be written.
  TraceFile(const std::string& wanted_path, const std::string& folder, const std::string& stem,
            std::string_view ending);

  void write(std::string_view bytes);
  // No write may follow this one.
  void rewrite_start(std::string_view bytes);
  // Takes over files that the trace needs, which then go when it does.
  void adopt(std::vector<std::string> paths) { companions_ = std::move(paths); }
  // For a recorder that knows it: the trace is then not worth keeping when its conversion fails.
  void mark_without_samples() { is_without_samples_ = true; }
  // These two do nothing if the trace is empty or saved already. A recording that failed must not replace an earlier
  // one, so the second takes a new name if the wanted one is in use.
  void save(Diagnostics& diagnostics);
  void save_failed(Diagnostics& diagnostics);
  // Removes the saved trace, unless the user wants it.
  void discard();

  [[nodiscard]] bool is_without_samples() const { return is_without_samples_; }
  [[nodiscard]] bool is_saved() const { return !saved_path_.empty(); }
  [[nodiscard]] const std::string& path() const { return is_saved() ? saved_path_ : temporary_.path(); }
  // The sentence that tells the user where the saved trace is.
  [[nodiscard]] std::string whereabouts() const;

 private:
  void save_as(const std::string& path, Diagnostics& diagnostics);

  std::string wanted_path_;
  std::string spare_path_;
  std::string saved_path_;
  std::vector<std::string> companions_;
  TemporaryPath temporary_;
  File file_;
  bool is_empty_ = true;
  bool is_without_samples_ = false;
  std::optional<SignalNotice> notice_;
};

}  // namespace t2s
