// Cuts one file of a recording into records, and unpacks those of `perf record -z`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "layout.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s::perf {

class Unpacker;

class RecordStream {
 public:
  // The source starts at a record, `origin` bytes into its file.
  RecordStream(std::unique_ptr<Source> source, std::uint64_t origin);
  RecordStream(const RecordStream&) = delete;
  RecordStream& operator=(const RecordStream&) = delete;
  ~RecordStream();

  // The record lasts until the next call. Nothing comes after the end or after damage.
  std::optional<Record> next();

  // Why the records ended early, if they did.
  [[nodiscard]] const std::optional<std::string>& damage() const { return damage_; }
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }
  // Whether perf's own messages follow the records, as they do after `perf record -o - >FILE 2>&1`.
  [[nodiscard]] bool ends_in_messages() const { return ends_in_messages_; }

 private:
  std::optional<Record> next_in_file();
  void take_what_follows(Record& record);
  std::nullopt_t cut_off_at(std::uint64_t offset);

  Input input_;
  std::uint64_t origin_;
  std::unique_ptr<Unpacker> unpacker_;
  std::optional<std::string> damage_;
  bool is_cut_off_ = false;
  bool ends_in_messages_ = false;
};

}  // namespace t2s::perf
