// A source that does its work on a second thread, or on the caller's if no thread can start.
#pragma once

#include <memory>

#include "trace2speedscope/io/source.hpp"

namespace t2s {

// Reads ahead, so that inflating runs beside parsing.
std::unique_ptr<Source> background_source(std::unique_ptr<Source> source);

}  // namespace t2s
