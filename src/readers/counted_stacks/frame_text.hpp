// One frame, in any of the forms that DTrace, bpftrace and bcc print:
//
//   libc.so.1`read+0x15                      DTrace
//   vfs_read+142                             bpftrace
//   [inlined] add+0@/src/cart.c:7            bpftrace with debug information
//   7f3a1c2e4d10 read+16 (/lib/libc.so.6)    bpftrace's perf mode, and bcc with -v
//   #0  0x7f3a1c2e4d10 read+0x10 (libc.so.6) bcc's libbpf tools with -v
//   read+0x10 [libc.so.6]                    bcc with offsets and modules
#pragma once

#include <string_view>

#include "trace2speedscope/model/frame.hpp"

namespace t2s::counted_stacks {

// The frame's kind is `kernel` where the line alone shows it.
Frame parse_frame(std::string_view line);

}  // namespace t2s::counted_stacks
