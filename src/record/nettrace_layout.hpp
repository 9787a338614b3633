// The outer layer of the traces that runtimes send, as far as the recorder has to know it. See NetTraceFormat_v5.md in
// microsoft/perfview.
//
// After the signature come objects, and then one byte that ends the trace. An object is
//   three tags | u32 version | u32 oldest reader | u32 size of the name | name | end tag | body | end tag
// The first is the trace's header. The body of every other is a u32 size, padding, and a block of that size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace t2s::record::layout {

constexpr std::string_view signature{"Nettrace\x14\0\0\0!FastSerialization.1", 32};
constexpr std::string_view object_start = "\x05\x05\x01";
constexpr std::size_t object_name_size = 11;
constexpr std::size_t object_name = 15;
constexpr std::uint8_t end_object_tag = 6;

constexpr std::string_view trace_object = "Trace";
constexpr std::string_view event_block = "EventBlock";
constexpr std::string_view metadata_block = "MetadataBlock";
constexpr std::string_view sequence_point_block = "SPBlock";

// Offsets in the file. The date, in 16 bytes, is that of the origin of time.
constexpr std::size_t header_date = signature.size() + object_name + trace_object.size() + 1;
constexpr std::size_t header_origin_ticks = header_date + 16;
constexpr std::size_t header_ticks_per_second = header_date + 24;
constexpr std::size_t header_size = header_date + 48 + 1;

// A block of events starts with: u16 size of this header | u16 flags | u64 first time | u64 last time
constexpr std::size_t block_last_ticks = 12;
constexpr std::size_t block_header_size = 20;

// A block starts at a multiple of four bytes in the file.
constexpr std::size_t padding_after(std::uint64_t offset) { return (4 - offset % 4) % 4; }

}  // namespace t2s::record::layout
