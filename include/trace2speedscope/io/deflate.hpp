// Writing gzip and zip.
#pragma once

#include <memory>
#include <string>

#include "trace2speedscope/io/sink.hpp"

namespace t2s {

// One gzip member with no name or time, since speedscope reads only one and equal input must give equal bytes.
std::unique_ptr<Sink> gzip_sink(std::unique_ptr<Sink> sink);
std::unique_ptr<Sink> zip_sink(std::unique_ptr<Sink> sink, std::string member_name);

}  // namespace t2s
