// The events of a Chromium file that are no samples: requests, collections, compilations and instants.
//
// Those with a length are asynchronous slices, whose phases are "b" and "e". Perfetto gives each name a track under the
// process, and stacks the slices that overlap. A reader of stacks looks for "B" and "E", and sees none of this.
#pragma once

#include <functional>
#include <string>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/model/events.hpp"

namespace t2s {

// `owner_of` gives the keys for a thread, as in `,"pid":1,"tid":2`. Each event is written after a comma.
void write_chromium_events(const Events& events, const std::function<const std::string&(ThreadId)>& owner_of,
                           Output& out);

}  // namespace t2s
