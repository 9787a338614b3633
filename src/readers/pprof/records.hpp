// The outermost fields of a profile, one by one. Their numbers are from profile.proto in google/pprof.
#pragma once

#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string>
#include <string_view>

#include "trace2speedscope/io/input.hpp"

namespace t2s::pprof {

// A field's key holds its number and its wire type, so a field of the wrong type matches no case and is skipped.
constexpr std::uint32_t number_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t bytes_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

namespace key {
constexpr std::uint32_t sample_type = bytes_field(1);
constexpr std::uint32_t sample = bytes_field(2);
constexpr std::uint32_t mapping = bytes_field(3);
constexpr std::uint32_t location = bytes_field(4);
constexpr std::uint32_t function = bytes_field(5);
constexpr std::uint32_t string = bytes_field(6);
constexpr std::uint32_t drop_frames = number_field(7);
constexpr std::uint32_t keep_frames = number_field(8);
constexpr std::uint32_t time = number_field(9);
constexpr std::uint32_t duration = number_field(10);
constexpr std::uint32_t period_type = bytes_field(11);
constexpr std::uint32_t period = number_field(12);
constexpr std::uint32_t comment = number_field(13);
constexpr std::uint32_t packed_comments = bytes_field(13);
constexpr std::uint32_t default_sample_type = number_field(14);
constexpr std::uint32_t doc_url = number_field(15);
}  // namespace key

struct Record {
  std::uint64_t offset = 0;
  std::uint32_t key = 0;
  std::uint64_t number = 0;
  std::string_view bytes{};  // lasts until the next record

  [[nodiscard]] protozero::pbf_reader fields() const { return {bytes.data(), bytes.size()}; }
};

class RecordReader {
 public:
  explicit RecordReader(Input& input) : input_(input) {}

  // Nothing at the end, and where the framing is broken. fault() then says how.
  std::optional<Record> next();
  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] bool is_cut() const { return is_cut_; }

 private:
  std::nullopt_t stop(std::uint64_t offset, bool is_cut);

  Input& input_;
  std::string fault_;
  bool is_cut_ = false;
};

}  // namespace t2s::pprof
