// See perf_event_open(2). The kernel hands an event on to new threads and processes only if it is bound to one CPU, so
// each event is opened once for each CPU, and all events of a CPU write to one ring buffer.
#include "trace2speedscope/io/perf_events.hpp"

#include "trace2speedscope/base/error.hpp"

#ifdef __linux__

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "linux_proc.hpp"
#include "posix.hpp"

namespace t2s {
namespace {

// The result is closed after a failure, whose cause is in errno.
File open_perf_event(std::string_view attributes, std::int64_t tid, int cpu) {
  // The kernel writes to the attributes if it finds their size wrong.
  std::string copy(attributes);
  constexpr int no_group = -1;
  return {::syscall(SYS_perf_event_open, copy.data(), static_cast<pid_t>(tid), cpu, no_group, PERF_FLAG_FD_CLOEXEC),
          "perf events"};
}

std::size_t page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

// A page of control fields, and then the records. The kernel moves the head and we move the tail; both only grow.
class RingBuffer {
 public:
  RingBuffer(File owner, int cpu, std::size_t bytes)
      : owner_(std::move(owner)),
        cpu_(cpu),
        bytes_(bytes),
        memory_(::mmap(nullptr, page_size() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), 0)) {}
  RingBuffer(const RingBuffer&) = delete;
  RingBuffer& operator=(const RingBuffer&) = delete;
  ~RingBuffer() {
    if (is_mapped()) ::munmap(memory_, page_size() + bytes_);
  }

  [[nodiscard]] bool is_mapped() const { return memory_ != MAP_FAILED; }  // NOLINT(performance-no-int-to-ptr)
  [[nodiscard]] int descriptor() const { return posix::descriptor(owner_); }
  [[nodiscard]] int cpu() const { return cpu_; }

  void drain(std::string& records) {
    auto* const control = static_cast<perf_event_mmap_page*>(memory_);
    const char* const data = static_cast<const char*>(memory_) + page_size();
    const std::uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    const std::size_t count = head - control->data_tail;
    const std::size_t start = control->data_tail % bytes_;
    const std::size_t before_end = std::min(count, bytes_ - start);
    records.append(data + start, before_end).append(data, count - before_end);
    __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
  }

 private:
  File owner_;
  int cpu_;
  std::size_t bytes_;
  void* memory_;
};

// A server's threads times a large machine's CPUs are far more than the usual soft limit of 1024 descriptors.
void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

class LinuxPerfEvents final : public PerfEvents {
 public:
  std::errc probe(std::string_view attributes) override {
    constexpr int any_cpu = -1;
    return open_perf_event(attributes, 0, any_cpu).is_open() ? std::errc{} : static_cast<std::errc>(errno);
  }

  void make_buffers(std::string_view attributes, std::size_t bytes) override {
    // A buffer must hold two of the largest samples.
    const std::size_t least = std::max<std::size_t>(page_size(), 65536);
    const std::vector<int> cpus = linux_proc::online_cpus();
    for (bytes = std::max(bytes, least); !try_buffers(attributes, cpus, bytes); bytes /= 2) {
      if (bytes == least) {
        throw Error(
            "cannot lock memory for the buffers of perf events, perhaps because other recordings hold it. Raise "
            "`ulimit -l` or kernel.perf_event_mlock_kb");
      }
    }
  }

  std::errc open(std::string_view attributes, std::int64_t tid, std::vector<std::uint64_t>& ids) override {
    // A command that we launch would inherit the limit, and needs few descriptors of ours.
    if (tid != 0) raise_descriptor_limit();
    for (const RingBuffer& ring : rings_) {
      File event = open_perf_event(attributes, tid, ring.cpu());
      std::uint64_t id = 0;
      if (!event.is_open() || ::ioctl(posix::descriptor(event), PERF_EVENT_IOC_ID, &id) != 0 ||
          ::ioctl(posix::descriptor(event), PERF_EVENT_IOC_SET_OUTPUT, ring.descriptor()) != 0) {
        return static_cast<std::errc>(errno);
      }
      ids.push_back(id);
      events_.push_back(std::move(event));
    }
    return {};
  }

  void wait(std::chrono::milliseconds timeout) override {
    std::vector<pollfd> watched;
    watched.reserve(rings_.size());
    for (const RingBuffer& ring : rings_) watched.push_back({ring.descriptor(), POLLIN, 0});
    ::poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
  }

  void drain(std::string& records) override {
    for (RingBuffer& ring : rings_) ring.drain(records);
  }

  std::uint64_t stop() override {
    for (const File& event : events_) ::ioctl(posix::descriptor(event), PERF_EVENT_IOC_DISABLE, 0);
    std::uint64_t lost = 0;
    for (const File& event : events_) {
      struct {
        std::uint64_t value = 0;
        std::uint64_t lost = 0;  // left as it is without PERF_FORMAT_LOST
      } reading;
      if (::read(posix::descriptor(event), &reading, sizeof reading) > 0) lost += reading.lost;
    }
    events_.clear();
    return lost;
  }

  LinuxMachine machine() override { return linux_proc::machine(); }
  std::vector<KernelImage> kernel_images() override { return linux_proc::kernel_images(); }
  std::vector<RunningThread> threads_under(std::int64_t pid) override { return linux_proc::threads_under(pid); }
  bool has_ended(std::int64_t pid) override { return linux_proc::has_ended(pid); }
  std::vector<MemoryMapping> mappings_of(std::int64_t pid) override { return linux_proc::mappings_of(pid); }
  std::optional<File> open_mapped_file(std::int64_t pid, const std::string& path, std::uint64_t inode) override {
    return linux_proc::open_mapped_file(pid, path, inode);
  }

 private:
  bool try_buffers(std::string_view attributes, const std::vector<int>& cpus, std::size_t bytes) {
    rings_.clear();
    for (const int cpu : cpus) {
      File owner = open_perf_event(attributes, 0, cpu);
      if (!owner.is_open()) throw posix::failure("perf events", "open");
      if (!rings_.emplace_back(std::move(owner), cpu, bytes).is_mapped()) return false;
    }
    return true;
  }

  std::list<RingBuffer> rings_;
  std::vector<File> events_;
};

}  // namespace

std::unique_ptr<PerfEvents> system_perf_events() { return std::make_unique<LinuxPerfEvents>(); }

}  // namespace t2s

#else

std::unique_ptr<t2s::PerfEvents> t2s::system_perf_events() {
  throw Error("--recorder perf needs Linux, since it samples through that kernel's perf events");
}

#endif
