// What the handler of a fatal signal has to clean up, and the lock that lets it read those lists safely.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <list>
#include <string>
#include <string_view>

namespace t2s::posix {

// A child whose output we read from that descriptor.
struct CapturedChild {
  pid_t pid = 0;
  int output = -1;
};

struct Cleanup {
  std::list<CapturedChild> children;
  std::list<std::string> paths;
  std::string_view notice;
};

// Gives access to the one Cleanup, and blocks signals on this thread meanwhile, so that the handler never finds a list
// half changed. The handler takes the lock and keeps it. Any other thread then stops at its next lock, and so cannot
// take the end of a child for the end of its input.
//
// The holder must not allocate or free, since the interrupted thread may be inside malloc: make a node first, and
// splice it in.
class CleanupLock {
 public:
  CleanupLock();
  CleanupLock(const CleanupLock&) = delete;
  CleanupLock& operator=(const CleanupLock&) = delete;
  ~CleanupLock();

  Cleanup* operator->() const;
  // The signals that were blocked before, which is what a child should start with.
  [[nodiscard]] const sigset_t& usual_mask() const { return usual_mask_; }

 private:
  sigset_t usual_mask_{};
};

// Interrupts the child, so that it can remove its own temporary files, and kills it if it is still there a second
// later. A signal handler may call this.
void end_child(const CapturedChild& child);

}  // namespace t2s::posix
