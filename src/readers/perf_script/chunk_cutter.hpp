// Cuts the text into chunks that hold whole samples, so that each can be parsed without the others.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text_style.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s::perf {

class ChunkCutter {
 public:
  ChunkCutter(Input& input, Style style) : input_(input), style_(style) {}

  // The result lies in `buffer`. This throws if a sample, with its line endings, is longer than limits::block_bytes.
  std::string_view read_whole_samples(std::vector<char>& buffer);

  void stop() { ended_ = true; }
  [[nodiscard]] bool ended() const { return ended_; }
  // Whether the stream failed after the last chunk.
  [[nodiscard]] bool broke_off() const { return ended_ && input_.damage(); }

 private:
  Input& input_;
  Style style_;
  std::string carried_;  // the start of the next chunk
  bool ended_ = false;
};

}  // namespace t2s::perf
