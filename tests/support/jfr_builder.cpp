#include "jfr_builder.hpp"

#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// As the JDK does, this pads the size to four bytes.
std::string jfr_event(std::uint64_t type, const std::string& fields) {
  const std::string body = jfr_numbers({type}) + fields;
  const std::size_t size = body.size() + 4;
  std::string bytes;
  for (unsigned shift = 0; shift < 28; shift += 7)
    bytes += static_cast<char>((size >> shift & 0x7FU) | (shift < 21 ? 0x80U : 0U));
  return bytes + body;
}

}  // namespace

std::string jfr_numbers(std::initializer_list<std::uint64_t> numbers) {
  std::string bytes;
  for (std::uint64_t number : numbers) {
    for (int index = 0; index < 8 && number >= 0x80; ++index, number >>= 7U) bytes += static_cast<char>(number | 0x80U);
    bytes += static_cast<char>(number);
  }
  return bytes;
}

std::string jfr_string(std::string_view text) { return jfr_numbers({3, text.size()}).append(text); }

JfrChunk::JfrChunk() {
  for (const char* primitive : {"long", "int", "boolean", "float", "java.lang.String"}) declare(primitive, {});
  const std::string start = "long startTime";
  const std::string duration = "long duration";
  const std::string on_thread = "java.lang.Thread* eventThread";
  const std::string sampled = "java.lang.Thread* sampledThread";
  const std::string trace = "jdk.types.StackTrace* stackTrace";
  const std::string state = "jdk.types.ThreadState* state";
  const std::string object = "java.lang.Class* objectClass";
  const auto text = [](const char* name) { return std::string("java.lang.String ").append(name); };
  declare("jdk.types.Symbol", {text("string")});
  declare("jdk.types.ThreadState", {text("name")});
  declare("java.lang.Class", {"jdk.types.Symbol* name"});
  declare("java.lang.Thread",
          {text("osName"), "long osThreadId", text("javaName"), "long javaThreadId", "boolean virtual"});
  declare("jdk.types.Method", {"java.lang.Class* type", "jdk.types.Symbol* name", "jdk.types.Symbol* descriptor"});
  declare("jdk.types.StackFrame", {"jdk.types.Method* method", "int lineNumber", "jdk.types.ThreadState* type"});
  declare("jdk.types.StackTrace", {"boolean truncated", "jdk.types.StackFrame[] frames"});
  declare("jdk.ActiveSetting", {start, "long id", text("name"), text("value")});
  declare("jdk.ActiveRecording", {start, text("destination")});
  declare("jdk.JVMInformation", {start, text("jvmVersion"), text("jvmArguments"), text("javaArguments"), "long pid"});
  declare("jdk.InitialEnvironmentVariable", {start, text("key"), text("value")});
  declare("jdk.InitialSystemProperty", {start, text("key"), text("value")});
  declare("jdk.SystemProcess", {start, text("pid"), text("commandLine")});
  declare("jdk.ExecutionSample", {start, sampled, trace, state});
  declare("jdk.NativeMethodSample", {start, sampled, trace, state});
  declare("profiler.WallClockSample", {start, sampled, trace, state, "int samples"});
  declare("jdk.CPUTimeSample", {start, on_thread, trace, "long samplingPeriod"});
  declare("jdk.CPUTimeSamplesLost", {start, "int lostSamples"});
  declare("jdk.ObjectAllocationInNewTLAB", {start, on_thread, trace, object, "long allocationSize", "long tlabSize"});
  declare("jdk.ObjectAllocationOutsideTLAB", {start, on_thread, trace, object, "long allocationSize"});
  declare("jdk.ObjectAllocationSample", {start, on_thread, trace, object, "long weight"});
  declare("profiler.Malloc", {start, on_thread, trace, "long size"});
  declare("jdk.JavaExceptionThrow", {start, on_thread, trace, "java.lang.Class* thrownClass", text("message")});
  declare("jdk.JavaMonitorEnter",
          {start, duration, on_thread, trace, "java.lang.Thread* previousOwner", "long address"});
  declare("jdk.ThreadPark", {start, duration, on_thread, trace, "java.lang.Class* parkedClass", "long address"});
  declare("jdk.ThreadSleep", {start, duration, on_thread, trace});
  declare("jdk.SystemGC", {start, duration, on_thread, trace});
  declare("jdk.GarbageCollection", {start, duration, "int gcId", "jdk.types.ThreadState* name",
                                    "jdk.types.ThreadState* cause", "long sumOfPauses"});
  declare("jdk.GCPhasePause", {start, duration, "int gcId"});
}

void JfrChunk::declare(const std::string& type, const std::vector<std::string>& fields) {
  types_.try_emplace(type, Type{types_.size() + 2, {}}).first->second.fields = fields;
}

std::uint64_t JfrChunk::constant(const std::string& type, const std::string& value) {
  auto& constants = types_.at(type).constants;
  return constants.try_emplace(value, constants.size() + 1).first->second;
}

JfrChunk& JfrChunk::raw_event(const std::string& type, const std::string& fields) {
  events_ += jfr_event(types_.at(type).id, fields);
  return *this;
}

std::uint64_t JfrChunk::thread(std::string_view name, std::uint64_t os_id, std::uint64_t java_id, bool is_virtual) {
  return constant("java.lang.Thread", jfr_string("os name") + jfr_numbers({os_id}) + jfr_string(name) +
                                          jfr_numbers({java_id, is_virtual ? 1U : 0U}));
}

std::uint64_t JfrChunk::java_class(std::string_view name) {
  return constant("java.lang.Class", jfr_numbers({constant("jdk.types.Symbol", jfr_string(name))}));
}

std::uint64_t JfrChunk::stack(const std::vector<std::string>& frames, bool truncated) {
  std::string value = jfr_numbers({truncated ? 1U : 0U, frames.size()});
  for (std::size_t left = frames.size(); left > 0; --left) {
    std::string_view rest = frames[left - 1];
    const std::string_view type = take_word(rest);
    const std::uint64_t name = constant("jdk.types.Symbol", jfr_string(take_word(rest)));
    const std::string_view descriptor = rest.empty() ? "()V" : take_word(rest);
    const std::uint64_t line = parse_integer<std::uint64_t>(take_word(rest)).value_or(UINT32_MAX);
    const std::string method =
        jfr_numbers({java_class(type == "-" ? "" : type), name, constant("jdk.types.Symbol", jfr_string(descriptor))});
    value += jfr_numbers({constant("jdk.types.Method", method), line, word(std::string(trim(rest)))});
  }
  return constant("jdk.types.StackTrace", value);
}

JfrChunk& JfrChunk::setting(const std::string& type, std::string_view name, std::string_view value,
                            std::uint64_t time) {
  return raw_event("jdk.ActiveSetting", jfr_numbers({time, types_.at(type).id}) + jfr_string(name) + jfr_string(value));
}

JfrChunk& JfrChunk::sample_every(std::string_view period) {
  return setting("jdk.ExecutionSample", "enabled", "true").setting("jdk.ExecutionSample", "period", period);
}

JfrChunk& JfrChunk::async_profiler(std::string_view sampled_event) {
  return setting("jdk.ActiveRecording", "version", "4.1").setting("jdk.ActiveRecording", "event", sampled_event);
}

std::string JfrChunk::metadata() const {
  std::map<std::string, std::uint64_t> indexes;
  std::string words;
  const auto index_of_word = [&](std::string_view text) {
    const auto [entry, is_new] = indexes.try_emplace(std::string(text), indexes.size());
    if (is_new) words += jfr_string(text);
    return entry->second;
  };
  std::string tree;
  using Attributes = std::vector<std::pair<std::string, std::string>>;
  const auto open = [&](std::string_view tag, const Attributes& attributes, std::size_t children) {
    tree += jfr_numbers({index_of_word(tag), attributes.size()});
    for (const auto& [name, value] : attributes) tree += jfr_numbers({index_of_word(name), index_of_word(value)});
    tree += jfr_numbers({children});
  };
  open("root", {}, 1);
  open("metadata", {}, types_.size());
  for (const auto& [name, type] : types_) {
    open("class", {{"name", name}, {"id", std::to_string(type.id)}}, type.fields.size());
    for (std::string_view field : type.fields) {
      std::string_view of_type = take_word(field);
      Attributes attributes{{"name", std::string(trim(field))}};
      if (remove_suffix(of_type, "*")) attributes.emplace_back("constantPool", "true");
      if (remove_suffix(of_type, "[]")) attributes.emplace_back("dimension", "1");
      attributes.emplace_back("class", std::to_string(types_.at(std::string(of_type)).id));
      open("field", attributes, 0);
    }
  }
  return jfr_event(0, jfr_numbers({0, 0, 1, indexes.size()}) + words + tree);
}

std::string JfrChunk::checkpoint() const {
  std::string pools = jfr_numbers({0, 0, 0, 1, types_.size()});
  for (const auto& [name, type] : types_) {
    pools += jfr_numbers({type.id, type.constants.size()});
    for (const auto& [value, key] : type.constants) pools += jfr_numbers({key}) + value;
  }
  return jfr_event(1, pools);
}

std::string JfrChunk::bytes(bool events_first) const {
  constexpr std::uint64_t header_size = 68;
  const std::string types = metadata();
  const std::string body = events_first ? types + events_ + checkpoint() : types + checkpoint() + events_;
  const std::uint64_t checkpoint_at = header_size + types.size() + (events_first ? events_.size() : 0);
  std::string header("FLR\0\0\2\0\1", 8);
  for (const std::uint64_t number :
       {header_size + body.size(), checkpoint_at, header_size, start_seconds * 1'000'000'000, std::uint64_t{0},
        std::uint64_t{0}, ticks_per_second}) {
    for (int shift = 56; shift >= 0; shift -= 8) header += static_cast<char>(number >> static_cast<unsigned>(shift));
  }
  return header.append("\0\0\0\1", 4) + body;
}

JfrChunk jfr_specimen() {
  JfrChunk chunk;
  const std::uint64_t main = chunk.thread("main", 11, 1);
  const std::uint64_t other = chunk.thread("", 0, 30, true);
  const std::uint64_t stack =
      chunk.stack({"shop/Main main ([Ljava/lang/String;)V 7", "shop/Cart total (I)J 31 Inlined"});
  const std::uint64_t bytes = chunk.java_class("[B");
  chunk.sample_every("10 ms")
      .raw_event("jdk.JVMInformation",
                 jfr_numbers({0}) + jfr_string("VM (21.0.2+13) for linux") + jfr_numbers({0, 0, 10}))
      .event("jdk.ExecutionSample", {0, main, stack, 0})
      .event("jdk.ExecutionSample", {10, other, chunk.stack({"libc.so.6 read ()L;"}, true), 0})
      .event("jdk.NativeMethodSample", {20, main, stack, 0})
      .event("jdk.ObjectAllocationSample", {20, main, stack, bytes, 4096})
      .event("profiler.Malloc", {20, main, stack, 32})
      .event("jdk.JavaExceptionThrow", {20, main, stack, chunk.java_class("shop/SoldOut"), 0})
      .event("jdk.JavaMonitorEnter", {30, 20, main, stack, other, 0x1000})
      .event("jdk.ThreadPark", {50, 20, main, stack, 0, 0})
      .event("jdk.SystemGC", {70, 20, main, stack})
      .event("jdk.GarbageCollection", {71, 18, 0, chunk.word("G1Full"), chunk.word("System.gc()"), 18})
      .event("jdk.GCPhasePause", {71, 18, 0});
  return chunk;
}

}  // namespace t2s::test
