#include "chunk_stacks.hpp"

#include <algorithm>

#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/java_descriptors.hpp"

namespace t2s::jfr {
namespace {

// A recording does not name source files, so this is the file that Java's rules give the class.
std::string source_file_of(std::string_view type) {
  if (type.empty() || contains(type, "$$") || contains(type, "0x")) return {};
  return formatted("{}.java", replace_all(type.substr(0, type.find('$', 1)), ".", "/"));
}

FrameId java_function(FrameTable& frames, std::string_view class_name, std::string_view method,
                      std::string_view descriptor) {
  const std::string type = replace_all(class_name, "/", ".");
  // The name of a generated class goes on after a dollar sign, with dots of its own.
  const std::size_t package_end = type.rfind('.', type.find('$'));
  return frames.intern({.name = type.empty() ? std::string(method) : formatted("{}.{}", type, method),
                        .signature = java_parameters(descriptor),
                        .module = std::string_view(type).substr(0, package_end == npos ? 0 : package_end),
                        .kind = FrameKind::jit,
                        .file = source_file_of(type)});
}

// async-profiler writes a native function as a method of its library, and the library's path if it has no symbol. The
// code that the JVM generates for itself is in no library.
FrameId native_function(FrameTable& frames, std::string_view library, std::string_view name, FrameKind kind) {
  if (name.starts_with('/')) return frames.unnamed(base_name(name), kind, name);
  const bool is_of_jvm = library.empty() && kind == FrameKind::native;
  return frames.intern({.name = name, .module = is_of_jvm ? "jvm" : base_name(library), .kind = kind});
}

}  // namespace

StackId ChunkStacks::stack_of(const Record& event) {
  const StackId stack = stacks_.find_or_make({event[Key::stack], 0}, [&] {
    const std::optional<Record> trace = constants_.follow(event, Key::stack);
    return trace ? convert(*trace) : StackId::root;
  });
  if (stack != StackId::root) return stack;
  if (event[Key::stack] != 0) ++missing_;
  return source_.stacks.child(stack, source_.frames.marker(Marker::no_stack));
}

StackId ChunkStacks::stack_with_class(const Record& event) {
  const FrameId leaf = classes_.find_or_make({event[Key::subject], 0}, [&] {
    const std::string name = constants_.text(event, Key::subject);
    return name.empty() ? FrameId::invalid : source_.frames.marker(Marker::type, java_class_name(name));
  });
  return source_.stacks.child(stack_of(event), leaf);
}

StackId ChunkStacks::convert(const Record& trace) {
  frames_.clear();
  const Field* list = trace.type().field(Key::frames);
  if (list != nullptr && list->is_array && !list->is_constant && list->type->layout == Layout::fields) {
    ByteCursor bytes = chunk_.at(trace[Key::frames]);
    const std::uint64_t depth = read_count(bytes);
    if (depth > limits::stack_depth) bytes.fail(too_deep_stack());
    while (frames_.size() < depth) frames_.push_back(frame_of(Record(*list->type, bytes)));
  }
  if (trace[Key::truncated] != 0) frames_.push_back(source_.frames.marker(Marker::truncated));
  if (frames_.empty()) frames_.push_back(source_.frames.marker(Marker::no_stack));
  std::reverse(frames_.begin(), frames_.end());
  return source_.stacks.extend(StackId::root, frames_);
}

FrameId ChunkStacks::frame_of(const Record& entry) {
  const bool inlined = is_inlined_.find_or_make({entry[Key::type], 0}, [&] {
    return static_cast<std::uint8_t>(constants_.text(entry, Key::type) == "Inlined");
  }) != 0;
  // An unknown line is written as -1.
  const std::uint64_t line = keeps_lines_ && entry[Key::line] <= INT32_MAX ? entry[Key::line] : 0;
  return locations_.find_or_make({entry[Key::method], 2 * line + (inlined ? 1 : 0)}, [&] {
    Frame frame = source_.frames[functions_.find_or_make({entry[Key::method], 0}, [&] { return function_of(entry); })];
    frame.line = static_cast<std::uint32_t>(line);
    frame.inlined = inlined;
    return source_.frames.intern(frame);
  });
}

FrameId ChunkStacks::function_of(const Record& entry) {
  const std::optional<Record> method = constants_.follow(entry, Key::method);
  const std::string name = method ? constants_.text(*method, Key::name) : "";
  if (!method || name.empty()) return source_.frames.unnamed({}, FrameKind::jit);
  const std::string type = constants_.text(*method, Key::type);
  const std::string descriptor = constants_.text(*method, Key::descriptor);
  if (descriptor == "()L;") return native_function(source_.frames, type, name, FrameKind::native);
  if (descriptor == "(Lk;)L;") return native_function(source_.frames, type, name, FrameKind::kernel);
  return java_function(source_.frames, type, name, descriptor);
}

}  // namespace t2s::jfr
