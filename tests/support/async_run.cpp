#include "async_run.hpp"

#include <algorithm>
#include <set>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

using EventType = NettraceBuilder::Type;

constexpr std::string_view task_source = "System.Threading.Tasks.TplEventSource";
constexpr std::string_view timer_source = "System.Diagnostics.Eventing.FrameworkEventSource";
constexpr std::string_view sampler_source = "Microsoft-DotNETCore-SampleProfiler";
constexpr std::uint64_t library_module = 2;

std::string full_name_of(std::string_view word) {
  if (word == "pool") return "System.Threading.ThreadPoolWorkQueue.Dispatch";
  if (word == "resume")
    return "System.Runtime.CompilerServices.AsyncTaskMethodBuilder`1+AsyncStateMachineBox`1.MoveNext";
  if (word == "task") return "System.Threading.Tasks.Task.ExecuteWithThreadLocal";
  if (word == "timer") return "System.Threading.TimerQueueTimer.Fire";
  if (remove_suffix(word, "*")) return formatted("A+<{}>d__1.MoveNext", word);
  return word.starts_with("System.") ? std::string(word) : formatted("A.{}", word);
}

std::string method_named(const std::string& name, std::uint64_t address) {
  const std::size_t dot = name.rfind('.');
  return method_payload(address, 0x100, name.substr(0, dot), name.substr(dot + 1), "void  ()",
                        name.starts_with("System.") ? library_module : 1);
}

// The task library keeps its own GUID, since its events are read with no manifest.
std::string provider_guid(std::string_view name) {
  if (name == task_source) return ByteWriter().u64(0x4D16A3D22E5DBA47).u64(0xB5D7DCFF7166E08E).str();
  if (name == timer_source) return ByteWriter().u64(0x4D032D758E9F5090).u64(0xF1DA85BFAFE5818A).str();
  if (name == NettraceBuilder::runtime) return ByteWriter().u64(0x4E12CCBCE13C0D23).u64(0xE427EE2ECCD91B93).str();
  return ByteWriter().u64(hash_text(name)).u64(1).str();
}

std::string manifest_of(const EventType& type) {
  std::string text = formatted(
      R"(<provider name="{}"><events><event value="{}" symbol="{}" template="Args"/></events><template tid="Args">)",
      type.provider, type.id, type.name);
  for (std::string_view rest = type.text_fields; !rest.empty();)
    text += formatted(R"(<data name="{}" inType="win:UnicodeString"/>)", take_until(rest, ' '));
  return text + "</template></provider>";
}

std::string schema_of(const EventType& type) {
  ByteWriter schema;
  schema.u16(0).u8(0).bytes(type.name).u8(0);
  for (std::string_view rest = type.text_fields; !rest.empty();) schema.bytes(take_until(rest, ' ')).u8(0).u8(1);
  return schema.str();
}

}  // namespace

AsyncRun& AsyncRun::at(std::uint64_t thread, unsigned time) {
  thread_ = thread;
  now_ = std::uint64_t{time} * 1000;
  return *this;
}

AsyncRun& AsyncRun::in(std::uint64_t activity) {
  activities_[thread_] = activity;
  return *this;
}

Addresses AsyncRun::addresses_of(std::string_view stack) {
  Addresses addresses;
  while (!stack.empty()) {
    const std::uint64_t next = 0x100000 + 0x100 * methods_.size();
    addresses.push_back(methods_.try_emplace(full_name_of(take_until(stack, ';')), next).first->second + 8);
  }
  std::reverse(addresses.begin(), addresses.end());
  return addresses;
}

AsyncRun& AsyncRun::add(EventType type, std::string payload, std::string_view stack) {
  steps_.push_back({type, thread_, now_, activities_[thread_], 0, std::move(payload), addresses_of(stack)});
  return *this;
}

AsyncRun& AsyncRun::add_task_event(std::uint32_t id, const std::vector<std::uint32_t>& numbers,
                                   std::string_view stack) {
  ByteWriter payload;
  for (const std::uint32_t number : numbers) payload.u32(number);
  return add({task_source, id}, payload.str(), stack);
}

AsyncRun& AsyncRun::start(std::uint64_t activity, EventType type, std::string payload, std::string_view stack) {
  const std::uint64_t outside = activities_[thread_];
  in(activity).add(type, std::move(payload), stack).steps_.back().related_activity = outside;
  return *this;
}

// Each sample is in the middle of its millisecond, so that none has the time of an event.
AsyncRun& AsyncRun::runs(std::string_view stack, unsigned length) {
  for (unsigned done = 0; done < length; ++done, now_ += 1000)
    add({sampler_source, 0}, ByteWriter().u32(2).str(), stack).steps_.back().time += 500;
  return *this;
}

AsyncRun& AsyncRun::throws(std::string_view stack) {
  return add({NettraceBuilder::runtime, 80}, utf16z("Oops"), stack);
}

AsyncRun& AsyncRun::starts_request(std::uint64_t activity, std::string_view path) {
  return start(activity, {"Microsoft.AspNetCore.Hosting", 3, "RequestStart", "method path"},
               utf16z("GET") + utf16z(path), "pool;resume;Serve*");
}

AsyncRun& AsyncRun::stops_request() {
  return add({"Microsoft.AspNetCore.Hosting", 4, "RequestStop"}, "", "pool;resume;Serve*").in(0);
}

AsyncRun& AsyncRun::starts_call(std::uint64_t activity, std::string_view stack, std::string_view host) {
  return start(activity, {"System.Net.Http", 1, "RequestStart", "scheme host pathAndQuery"},
               utf16z("https") + utf16z(host) + utf16z("/?key=secret"), stack);
}

AsyncRun& AsyncRun::stops_call(std::uint64_t outside) {
  return add({"System.Net.Http", 2, "RequestStop"}, "").in(outside);
}

AsyncRun& AsyncRun::starts_query(std::uint64_t activity, std::string_view stack) {
  return start(activity, {"Log", 1, "QueryStart"}, "", stack);
}

AsyncRun& AsyncRun::stops_query(std::uint64_t outside, std::string_view stack) {
  return add({"Log", 2, "QueryStop"}, "", stack).in(outside);
}

AsyncRun& AsyncRun::logs(std::string_view message) { return add({"Log", 3, "Note", "message"}, utf16z(message)); }

AsyncRun& AsyncRun::awaits(std::uint32_t method, std::uint32_t task, std::string_view stack) {
  return add_task_event(10, {1, 0, task, 2, method}, stack);
}
AsyncRun& AsyncRun::blocks_for(std::uint32_t task, std::string_view stack) {
  return add_task_event(10, {1, 0, task, 1, 0}, stack);
}
AsyncRun& AsyncRun::wakes_from(std::uint32_t task) { return add_task_event(11, {1, 0, task}); }
AsyncRun& AsyncRun::returns_from(std::uint32_t task) { return add_task_event(13, {task}); }
AsyncRun& AsyncRun::schedules(std::uint32_t task, std::string_view stack) {
  return add_task_event(7, {1, 0, task, 0, 0}, stack);
}
AsyncRun& AsyncRun::starts_task(std::uint32_t task) { return add_task_event(8, {1, 0, task}); }
AsyncRun& AsyncRun::completes_task(std::uint32_t task) { return add_task_event(9, {1, 0, task, 0}); }
AsyncRun& AsyncRun::yields(std::uint32_t id, std::string_view stack) { return add_task_event(12, {1, 0, id}, stack); }
AsyncRun& AsyncRun::resumes_yield(std::uint32_t id) { return add_task_event(19, {id}); }
AsyncRun& AsyncRun::begins_step(std::uint32_t method) { return add_task_event(17, {method, 2}); }
AsyncRun& AsyncRun::ends_step() { return add_task_event(18, {2}); }
AsyncRun& AsyncRun::loses_events() { return add({}, ""); }

AsyncRun& AsyncRun::suspends(std::uint32_t method, std::string_view stack) {
  return add({task_source, 14}, ByteWriter().u32(method).bytes(utf16z("Async: <M>d__1")).u64(0).str(), stack);
}

AsyncRun& AsyncRun::sets_timer(std::uint32_t id, std::string_view stack) {
  return add({timer_source, 150}, ByteWriter().u64(id).u32(1).bytes(utf16z("")).u32(1).u32(50).u32(0).str(), stack);
}

AsyncRun& AsyncRun::fires_timer(std::uint32_t id) {
  return add({timer_source, 151}, ByteWriter().u64(id).u32(1).bytes(utf16z("")).str());
}

std::string AsyncRun::trace(Form form) const {
  if (form == Form::etl || form == Form::self_describing_etl) return etl(form == Form::etl);
  return nettrace({.version = form == Form::nettrace_6 ? 6 : 4, .compressed_headers = form != Form::plain_nettrace});
}

std::string AsyncRun::nettrace(NettraceLayout layout) const {
  NettraceBuilder trace(layout);
  std::vector<Step> steps = steps_;
  std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) { return a.thread > b.thread; });
  if (layout.version >= 6) {
    for (const auto& [thread, activity] : activities_) trace.define_thread(thread, NettraceBuilder::pid, thread);
  }
  for (const Step& step : steps) {
    if (step.type.provider.empty()) {
      trace.lose_samples(2, step.thread);
      continue;
    }
    trace.in_activity(step.type.provider == sampler_source ? 0 : step.activity, step.related_activity);
    trace.event(step.type, step.thread, step.time, step.payload, step.stack);
  }
  trace.in_activity(0);
  for (const auto& [name, address] : methods_)
    trace.event({NettraceBuilder::rundown, 144}, 1, now_, method_named(name, address));
  return trace
      .event({NettraceBuilder::rundown, 154}, 1, now_, module_payload(library_module, "/System.Private.CoreLib.dll"))
      .finish();
}

std::string AsyncRun::etl(bool has_manifests) const {
  constexpr std::uint32_t pid = 10;
  EtlBuilder trace = small_machine();
  trace.interval(73, 1000).clr(false, 152, pid, 11, module_payload(1, "App.dll"));
  trace.clr(false, 152, pid, 11, module_payload(library_module, "System.Private.CoreLib.dll"));
  for (const auto& [name, address] : methods_) trace.clr(false, 143, pid, 11, method_named(name, address));
  std::vector<Step> steps = steps_;
  std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) { return a.time < b.time; });
  std::set<std::string> described;
  for (Step& step : steps) {
    const auto tid = static_cast<std::uint32_t>(step.thread + 100);
    if (!step.stack.empty()) step.stack.push_back(in_ntdll);
    trace.at(step.time);
    if (step.type.provider == sampler_source) trace.sample_with_stack(pid, tid, step.stack);
    if (step.type.provider == sampler_source || step.type.provider.empty()) continue;

    EtlBuilder::ModernEvent event{provider_guid(step.type.provider),
                                  static_cast<std::uint16_t>(step.type.id),
                                  pid,
                                  tid,
                                  step.payload,
                                  step.activity};
    ByteWriter stack;
    stack.u64(0);
    for (const std::uint64_t address : step.stack) stack.u64(address);
    event.items = {{1, activity_guid(step.related_activity)}, {6, stack.str()}};
    if (!step.type.name.empty() && !has_manifests) {
      event.items[11] = schema_of(step.type);
      event.items[12] = ByteWriter().u16(0).bytes(step.type.provider).u8(0).str();
    } else if (const std::string text = manifest_of(step.type);
               !step.type.name.empty() && described.insert(text).second) {
      // In two chunks, as a long manifest comes.
      for (unsigned chunk = 0; chunk < 2; ++chunk) {
        const std::string part = chunk == 0 ? text.substr(0, 20) : text.substr(20);
        trace.modern(
            {event.provider, 0xFFFE, pid, tid, ByteWriter().u32(0x5B000101).u16(2).u16(chunk).bytes(part).str()});
      }
    }
    trace.modern(event);
  }
  return trace.finish();
}

}  // namespace t2s::test
