// Puts records in the order of time.
//
// perf copies the buffers of the CPUs one after another, so a sample can stand in the file before the record of the
// mapping that it lies in. It marks the end of each round through the buffers. Whatever is older than the newest record
// of the round before has been copied by then, and can be passed on. A file without such marks is held up to a limit.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "event_table.hpp"

namespace t2s::perf {

class TimeOrder {
 public:
  using Deliver = std::function<void(const Record&, const EventAttribute&)>;
  explicit TimeOrder(Deliver deliver) : deliver_(std::move(deliver)) {}

  // A record whose time is 0 describes the state before the recording, and is passed on at once.
  void add(const Record& record, const EventAttribute& event, std::uint64_t time);
  void finish_round();
  void finish() { deliver_until(UINT64_MAX); }

 private:
  struct Held {
    std::uint64_t time;
    std::uint64_t offset;  // in the file
    const EventAttribute* event;
    std::size_t start;  // in bodies_
    std::uint32_t size;
    std::uint16_t type;
    std::uint16_t misc;
  };
  void sort();
  void deliver_until(std::uint64_t time);

  Deliver deliver_;
  std::vector<Held> held_;
  std::size_t sorted_ = 0;
  std::string bodies_;
  std::string spare_;
  std::uint64_t newest_ = 0;
  std::uint64_t newest_of_last_round_ = 0;
  bool has_rounds_ = false;
};

}  // namespace t2s::perf
