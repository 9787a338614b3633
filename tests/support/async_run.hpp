// Describes what the tasks of a .NET program did, and gives the trace of it in any of the forms that carry such events.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "etl_builder.hpp"

namespace t2s::test {

// Times are in milliseconds. A stack is written "Serve*;Order*;Hash", where a star marks an async method. In front of
// it may stand `pool`, and then `resume`, `task` or `timer`, for the runtime's frames that start such work.
class AsyncRun {
 public:
  enum class Form : std::uint8_t { nettrace, plain_nettrace, nettrace_6, etl, self_describing_etl };

  // These two apply to what follows. A thread is in no activity until it starts one, or is told.
  AsyncRun& at(std::uint64_t thread, unsigned time);
  AsyncRun& in(std::uint64_t activity);

  // One sample each millisecond, which moves the time on.
  AsyncRun& runs(std::string_view stack, unsigned length);
  AsyncRun& throws(std::string_view stack);

  AsyncRun& starts_request(std::uint64_t activity, std::string_view path);
  AsyncRun& stops_request();
  AsyncRun& starts_call(std::uint64_t activity, std::string_view stack, std::string_view host);
  AsyncRun& stops_call(std::uint64_t outside);
  // These three are of the EventSource "Log", and the first two of its activity "Query".
  AsyncRun& starts_query(std::uint64_t activity, std::string_view stack);
  AsyncRun& stops_query(std::uint64_t outside, std::string_view stack);
  AsyncRun& logs(std::string_view message);

  AsyncRun& awaits(std::uint32_t method, std::uint32_t task, std::string_view stack);
  AsyncRun& blocks_for(std::uint32_t task, std::string_view stack);
  AsyncRun& wakes_from(std::uint32_t task);
  AsyncRun& returns_from(std::uint32_t task);
  AsyncRun& schedules(std::uint32_t task, std::string_view stack);
  AsyncRun& starts_task(std::uint32_t task);
  AsyncRun& completes_task(std::uint32_t task);
  AsyncRun& yields(std::uint32_t id, std::string_view stack);
  AsyncRun& resumes_yield(std::uint32_t id);
  AsyncRun& suspends(std::uint32_t method, std::string_view stack);
  AsyncRun& begins_step(std::uint32_t method);
  AsyncRun& ends_step();
  AsyncRun& sets_timer(std::uint32_t id, std::string_view stack);
  AsyncRun& fires_timer(std::uint32_t id);
  AsyncRun& loses_events();

  // A nettrace has each thread's events together, and so out of the order of time.
  [[nodiscard]] std::string trace(Form form = Form::nettrace) const;

 private:
  struct Step {
    NettraceBuilder::Type type;
    std::uint64_t thread = 0;
    std::uint64_t time = 0;  // in microseconds
    std::uint64_t activity = 0;
    std::uint64_t related_activity = 0;
    std::string payload;
    Addresses stack;
  };
  AsyncRun& add(NettraceBuilder::Type type, std::string payload, std::string_view stack = {});
  AsyncRun& add_task_event(std::uint32_t id, const std::vector<std::uint32_t>& numbers, std::string_view stack = {});
  AsyncRun& start(std::uint64_t activity, NettraceBuilder::Type type, std::string payload, std::string_view stack);
  Addresses addresses_of(std::string_view stack);
  [[nodiscard]] std::string nettrace(NettraceLayout layout) const;
  [[nodiscard]] std::string etl(bool has_manifests) const;

  std::vector<Step> steps_;
  std::map<std::string, std::uint64_t> methods_;
  std::map<std::uint64_t, std::uint64_t> activities_;  // by thread
  std::uint64_t thread_ = 1;
  std::uint64_t now_ = 0;
};

}  // namespace t2s::test
