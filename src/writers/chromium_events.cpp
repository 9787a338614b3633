#include "chromium_events.hpp"

#include <cstdint>
#include <vector>

#include "escape.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

std::string_view reason_in_args(GcReason reason) {
  switch (reason) {
    case GcReason::small_allocation: return "small allocation";
    case GcReason::large_allocation: return "large allocation";
    case GcReason::induced: return "induced";
    case GcReason::low_memory: return "low memory";
    case GcReason::other: break;
  }
  return "other";
}

class ChromiumEventWriter {
 public:
  ChromiumEventWriter(const Events& events, const std::function<const std::string&(ThreadId)>& owner_of, Output& out)
      : events_(events), owner_of_(owner_of), out_(out) {
    for (std::size_t id = 0; id < events.texts.size(); ++id) texts_.push_back(json_string(events.texts[id]));
  }

  void write() {
    for (const Request& request : events_.requests) {
      write_slice(request, texts_[request.name], request.nested ? "activity" : "request",
                  request.finished ? "" : R"("finished":false)");
    }
    for (const Collection& collection : events_.collections) {
      write_slice(collection, collection.background ? R"("Background GC")" : R"("GC")", "gc",
                  formatted(R"("number":{},"generation":{},"reason":"{}")", collection.number,
                            unsigned{collection.generation}, reason_in_args(collection.reason)));
    }
    for (const Pause& pause : events_.pauses) write_slice(pause, R"("GC pause")", "gc", "");
    // The method is no part of the name, or each would have a track of its own.
    for (const Compilation& compilation : events_.compilations)
      write_slice(compilation, R"("JIT")", "jit", R"("method":)" + texts_[compilation.name]);
    for (const Instant& instant : events_.instants) write_instant(instant);
  }

 private:
  template <class Event>
  void write_slice(const Event& event, std::string_view name, std::string_view category, std::string_view args) {
    ++slices_;
    start_event(name, category, 'b', event.thread, event.start);
    out_ << R"(,"id2":{"local":")" << slices_ << R"("})";
    end_event(args);
    start_event(name, category, 'e', event.thread, event.start + event.duration);
    out_ << R"(,"id2":{"local":")" << slices_ << R"("}})";
  }

  void write_instant(const Instant& instant) {
    std::string args;
    for (const auto& [name, value] : instant.fields)
      args.append(args.empty() ? "" : ",").append(json_string(name)).append(":").append(json_string(value));
    start_event(texts_[instant.name], "event", 'i', instant.thread, instant.time);
    out_ << R"(,"s":"t")";
    end_event(args);
  }

  void start_event(std::string_view name, std::string_view category, char phase, ThreadId thread, Nanos time) {
    out_ << ",\n{\"name\":" << name << R"(,"cat":")" << category << R"(","ph":")" << phase << '"' << owner_of_(thread)
         << R"(,"ts":)" << format_decimal(time, 3);
  }

  void end_event(std::string_view args) {
    if (!args.empty()) out_ << R"(,"args":{)" << args << '}';
    out_ << '}';
  }

  const Events& events_;
  const std::function<const std::string&(ThreadId)>& owner_of_;
  Output& out_;
  std::vector<std::string> texts_;
  std::int64_t slices_ = 0;
};

}  // namespace

void write_chromium_events(const Events& events, const std::function<const std::string&(ThreadId)>& owner_of,
                           Output& out) {
  ChromiumEventWriter(events, owner_of, out).write();
}

}  // namespace t2s
