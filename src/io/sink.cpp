#include "trace2speedscope/io/sink.hpp"

#include <utility>

namespace t2s {
namespace {

class FunctionSink : public Sink {
 public:
  explicit FunctionSink(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void write(std::string_view bytes) override { write_(bytes); }
  void finish() override {}

 private:
  std::function<void(std::string_view)> write_;
};

}  // namespace

std::unique_ptr<Sink> function_sink(std::function<void(std::string_view)> write) {
  return std::make_unique<FunctionSink>(std::move(write));
}

void Output::finish() {
  flush();
  sink_->finish();
}

Output& Output::append_across(std::string_view text) {
  flush();
  if (text.size() < buffer_.size()) {
    used_ = text.copy(buffer_.data(), text.size());
  } else {
    flushed_ += text.size();
    sink_->write(text);
  }
  return *this;
}

void Output::make_room(std::size_t size) {
  flush();
  if (size > buffer_.size()) buffer_.resize(size);
}

void Output::flush() {
  flushed_ += used_;
  if (used_ > 0) sink_->write({buffer_.data(), std::exchange(used_, 0)});
}

}  // namespace t2s
