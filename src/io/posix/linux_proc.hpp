// What Linux's /proc and /sys tell the perf recorder. PerfEvents describes each function.
#pragma once

#include "trace2speedscope/io/perf_events.hpp"

namespace t2s::linux_proc {

std::vector<int> online_cpus();
LinuxMachine machine();
std::vector<KernelImage> kernel_images();
std::vector<RunningThread> threads_under(std::int64_t pid);
bool has_ended(std::int64_t pid);
std::vector<MemoryMapping> mappings_of(std::int64_t pid);
std::optional<File> open_mapped_file(std::int64_t pid, const std::string& path, std::uint64_t inode);

}  // namespace t2s::linux_proc
