// The Linux kernel's perf events, and what else a perf.data file has to say of the machine. All that the recorder asks
// of the system goes through this interface, so a test can stand in for a kernel with other rules.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {

struct KernelImage {
  std::string module_name;  // empty for the kernel itself
  std::uint64_t start = 0;  // 0 if it is hidden from this user
  std::uint64_t size = 0;
  std::string notes{};  // ELF notes, among them the build id
};

struct LinuxMachine {
  // As uname gives them.
  std::string host_name;
  std::string os_release;
  std::string architecture;
  std::uint32_t cpus_configured = 0;
  std::uint32_t cpus_online = 0;
  // kernel.perf_event_paranoid and kernel.perf_event_max_sample_rate
  std::optional<int> paranoia{};
  std::optional<std::uint32_t> max_frequency{};
  // The same moment by two clocks: since 1970, and by CLOCK_MONOTONIC.
  Nanos calendar_time = 0;
  Nanos monotonic_time = 0;
};

struct RunningThread {
  std::int64_t pid = 0;
  std::int64_t tid = 0;
  std::string name{};
};

// A line of /proc/PID/maps.
struct MemoryMapping {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  std::uint32_t device_major = 0;
  std::uint32_t device_minor = 0;
  std::uint64_t inode = 0;
  std::string permissions{};  // such as r-xp
  std::string path{};
};

class PerfEvents {
 public:
  virtual ~PerfEvents() = default;

  // `attributes` are the bytes of a perf_event_attr. An errc of zero is success.
  // Opens the event for this thread, and closes it again.
  virtual std::errc probe(std::string_view attributes) = 0;
  // Makes a ring buffer for each CPU, of this size or as near to it as this user may lock. They belong to an event
  // with these attributes on the calling thread, and so outlast the threads that write to them.
  virtual void make_buffers(std::string_view attributes, std::size_t bytes) = 0;
  // Opens the event on each CPU for one thread, which is the calling one for 0, and appends the ids that it got.
  virtual std::errc open(std::string_view attributes, std::int64_t tid, std::vector<std::uint64_t>& ids) = 0;
  // Returns early when a buffer is half full, or at a signal.
  virtual void wait(std::chrono::milliseconds timeout) = 0;
  // Moves the whole records of all buffers to the end of `records`.
  virtual void drain(std::string& records) = 0;
  // Closes the events; the buffers can still be drained. Returns how many records were lost, by the count of the
  // events that have PERF_FORMAT_LOST.
  virtual std::uint64_t stop() = 0;

  virtual LinuxMachine machine() = 0;
  // The kernel comes first.
  virtual std::vector<KernelImage> kernel_images() = 0;
  // The threads of a process, and then those of its descendants other than ourselves.
  virtual std::vector<RunningThread> threads_under(std::int64_t pid) = 0;
  virtual bool has_ended(std::int64_t pid) = 0;
  virtual std::vector<MemoryMapping> mappings_of(std::int64_t pid) = 0;
  // Empty unless the path still leads to a plain file with that inode.
  virtual std::optional<File> open_mapped_file(std::int64_t pid, const std::string& path, std::uint64_t inode) = 0;
};

// Throws on any system but Linux.
std::unique_ptr<PerfEvents> system_perf_events();

}  // namespace t2s
