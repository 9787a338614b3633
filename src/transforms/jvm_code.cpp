#include "trace2speedscope/transforms/jvm_code.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {
namespace {

enum class JvmRole : std::uint8_t { follows_caller, enters_jvm, calls_java, java };

bool has_any_prefix(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool starts_jvm_thread(std::string_view name) {
  const std::string_view function = take_until(name, '(');
  return function == "thread_native_entry" || function == "java_start";
}

bool has_jvm_frames(const FrameTable& frames) {
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const Frame frame = frames[id_at<FrameId>(id)];
    if (frame.has_module()) continue;
    if (starts_jvm_thread(frame.name) || has_any_prefix(frame.name, {"java/", "java.", "Ljava/"})) return true;
  }
  return false;
}

JvmRole jvm_role_of(const Frame& frame) {
  const std::string_view name = frame.name_without_module();
  if (name.starts_with("JavaCalls::call")) return JvmRole::calls_java;
  if (frame.kind == FrameKind::jit || contains(name, "/")) return JvmRole::java;
  const bool serves_java =
      has_any_prefix(name, {"JVM_", "OptoRuntime::", "Runtime1::", "InterpreterRuntime::", "SharedRuntime::",
                            "JVMCIRuntime::", "G1BarrierSet", "ZBarrier", "ShenandoahRuntime::"});
  return serves_java || starts_jvm_thread(name) ? JvmRole::enters_jvm : JvmRole::follows_caller;
}

}  // namespace

void find_jvm_code(StackSource& source) {
  FrameTable& frames = source.frames;
  if (!has_jvm_frames(frames)) return;
  std::vector<JvmRole> roles(frames.size());
  for (std::size_t id = 0; id < roles.size(); ++id) roles[id] = jvm_role_of(frames[id_at<FrameId>(id)]);

  std::vector<bool> is_in_jvm(source.stacks.size());
  std::vector<bool> is_of_jvm(frames.size());
  for (std::size_t id = 1; id < is_in_jvm.size(); ++id) {
    const StackNode node = source.stacks[id_at<StackId>(id)];
    const JvmRole role = roles[index_of(node.frame)];
    is_in_jvm[id] =
        role == JvmRole::enters_jvm || (role == JvmRole::follows_caller && is_in_jvm[index_of(node.parent)]);
    if (is_in_jvm[id] || role == JvmRole::calls_java) is_of_jvm[index_of(node.frame)] = true;
  }
  for (std::size_t index = 0; index < is_of_jvm.size(); ++index) {
    const auto id = id_at<FrameId>(index);
    const Frame frame = frames[id];
    if (is_of_jvm[index] && !frame.has_module() && !frame.origin && origin_of(frame) == Origin::application)
      frames.set_origin(frames.function_of(id), Origin::runtime);
  }
}

}  // namespace t2s
