// Builds a nettrace file from readable code. Times are in microseconds, and stacks are leaf first.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::test {

using Addresses = std::vector<std::uint64_t>;

std::string utf16z(std::string_view text);
// The GUID that stands for an activity's number.
std::string activity_guid(std::uint64_t number);
std::string method_payload(std::uint64_t address, std::uint32_t size, std::string_view type, std::string_view method,
                           std::string_view signature = "void  ()", std::uint64_t module = 1);
std::string module_payload(std::uint64_t id, std::string_view path);
std::string tick_payload(std::uint64_t bytes, std::string_view type);
std::string sampled_object_payload(std::uint64_t type_id, std::uint64_t bytes);
std::string type_names_payload(const std::map<std::uint64_t, std::string>& names);
// `product` is 1 for .NET Framework, and 2 for .NET.
std::string runtime_version_payload(unsigned product, unsigned major_number, unsigned build);

struct NettraceLayout {
  int version = 4;
  std::size_t pointer_size = 8;
  bool compressed_headers = true;
};

class NettraceBuilder {
 public:
  static constexpr std::uint64_t pid = 42;
  static constexpr std::uint64_t sampler_thread = 999;
  static constexpr std::string_view runtime = "Microsoft-Windows-DotNETRuntime";
  static constexpr std::string_view rundown = "Microsoft-Windows-DotNETRuntimeRundown";

  explicit NettraceBuilder(NettraceLayout layout = {});

  struct Type {
    std::string_view provider;
    std::uint32_t id;
    std::string_view name{};
    std::string_view text_fields{};  // their names, with blanks between
  };
  NettraceBuilder& event(Type type, std::uint64_t thread, std::uint64_t time, const std::string& payload,
                         const Addresses& stack = {});
  // The events that follow have these activity ids, where 0 is none.
  NettraceBuilder& in_activity(std::uint64_t own, std::uint64_t related = 0);
  NettraceBuilder& sample(std::uint64_t thread, std::uint64_t time, const Addresses& stack);
  // A method of the module "App" that takes 0x100 bytes, in the rundown.
  NettraceBuilder& method(std::uint64_t address, std::string_view name);
  NettraceBuilder& lose_samples(std::uint32_t count, std::uint64_t capturing_thread = sampler_thread);
  // In version 6 it can also make the threads start their numbers again.
  NettraceBuilder& sequence_point(bool forgets_threads = false);
  // The next stack gets this id.
  NettraceBuilder& number_stacks_from(std::uint32_t id);
  // Version 6 only: from here on, events with this thread field belong to that thread.
  NettraceBuilder& define_thread(std::uint64_t index, std::uint64_t process, std::uint64_t tid,
                                 std::string_view name = {});

  // With the module, the end of the rundown and the end mark.
  std::string finish(std::string_view command_line = "/usr/bin/app --password secret");
  // With the end mark alone.
  std::string finish_without_rundown();
  // As a killed process leaves it.
  [[nodiscard]] const std::string& so_far() const { return out_.str(); }

 private:
  struct Fields {
    std::uint32_t metadata_id;
    std::uint64_t thread;
    std::uint64_t time;
    std::uint32_t stack_id;
  };
  std::uint32_t metadata_for(Type type);
  void write_object_start(std::string_view name, std::uint32_t version);
  void write_block(std::string_view name, unsigned kind, const std::string& content);
  void write_record(std::string_view block, const Fields& fields, const std::string& payload, const std::string& stack);

  NettraceLayout layout_;
  ByteWriter out_;
  std::map<std::string, std::uint32_t> metadata_ids_;
  std::map<std::uint64_t, std::uint32_t> sequence_numbers_;
  std::uint64_t capturing_thread_ = 0;
  std::uint32_t next_stack_id_ = 1;
  std::uint64_t latest_ = 0;
  std::string activities_ = std::string(32, '\0');
};

}  // namespace t2s::test
