// Sources and sinks that do their work on a second thread, or on the caller's if no thread can start.
#pragma once

#include <memory>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/io/source.hpp"

namespace t2s {

// Reads ahead, so that inflating runs beside parsing.
std::unique_ptr<Source> background_source(std::unique_ptr<Source> source);
// Writes behind, so that deflating runs beside formatting.
std::unique_ptr<Sink> background_sink(std::unique_ptr<Sink> sink);

}  // namespace t2s
