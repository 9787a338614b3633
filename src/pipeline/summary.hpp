// The sentences that tell a user what was read, and what the options made of it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader.hpp"

namespace t2s {

constexpr std::string_view how_to_record_tasks = "record with `trace2speedscope record --events async`";

// `resumed` is what cut_inline_continuations() has found.
std::optional<std::string> remark_on_async_work(const StackSource& source, const Amount& resumed);

// "Read app.nettrace (nettrace): 4,709 samples, 3 threads, 5.90 s wall."
std::string describe_reading(const Profile& profile);
// Whether the total is a sum over threads, which processes are busiest, and how much has no name.
std::vector<std::string> remarks_on_content(const Profile& profile);

// Whether many of the frames are plumbing, or have names of a compiler's making.
bool gains_from_readable_view(const StackSource& source);

// --exclude 'Sleep'
std::string option_text(std::string_view option, std::string_view value);
// "3.20 s wall, 76.1%"
std::string describe_dropped(const Metric& metric, Weight before, Weight after);

// "the filters leave no samples", and what there was. `leaf_weights` is by frame id.
std::string why_nothing_is_left(const FrameTable& frames, const std::vector<Weight>& leaf_weights);

}  // namespace t2s
