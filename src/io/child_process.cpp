#include "trace2speedscope/io/child_process.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s {

ChildProcess::~ChildProcess() {
  if (!status_) end();
}

std::string ChildProcess::error_text() const {
  std::string text(2000, '\0');
  text.resize(errors_.read_at(0, text));
  return std::string(trim(text));
}

int ChildProcess::wait() {
  if (!status_) status_ = reap(true);
  return status_.value_or(1);
}

std::optional<int> ChildProcess::status() {
  if (!status_) status_ = reap(false);
  return status_;
}

}  // namespace t2s
