// The records of a zip archive, from PKWARE's APPNOTE, section 4.3. The numbers in the layouts are sizes in bytes.
//
// An archive is its members, each a local header and data, then the directory, and last the end record. A reader starts
// at the end record, which says where the directory is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace t2s::zip {

// Local headers and directory entries share these fields:
//   version needed 2 | flags 2 | method 2 | time 2 | date 2 | CRC-32 4 | packed size 4 | size 4 | name size 2 |
//   extra size 2
constexpr std::uint16_t encrypted_flag = 0x1;
constexpr std::uint16_t streamed_flag = 0x8;  // the checksum and the sizes follow the data, in a descriptor
constexpr std::uint16_t utf8_name_flag = 0x800;
constexpr std::uint16_t stored_method = 0;

// mark 4 | shared fields | name | extra items
constexpr std::string_view local_header_mark = "PK\x03\x04";
constexpr std::size_t local_header_size = 30;

// mark 4 | CRC-32 4 | packed size 4 or 8 | size 4 or 8
constexpr std::string_view descriptor_mark = "PK\x07\x08";

// mark 4 | version made by 2 | shared fields | comment size 2 | disk 2 | internal attributes 2 |
// external attributes 4 | offset of the local header 4 | name | extra items | comment
constexpr std::string_view directory_entry_mark = "PK\x01\x02";

// mark 4 | disk 2 | disk of the directory 2 | entries on this disk 2 | entries 2 | directory size 4 |
// directory offset 4 | comment size 2 | comment
constexpr std::string_view end_mark = "PK\x05\x06";
constexpr std::size_t end_size = 22;
constexpr std::size_t end_directory_size_offset = 12;

// A 32-bit size or offset with this value has its real one in a Zip64 record. For a member that record is an extra
// item, which like any other is: kind 2 | size 2 | content.
constexpr std::uint64_t see_zip64 = UINT32_MAX;
constexpr std::uint16_t zip64_item = 1;
constexpr std::size_t item_header_size = 4;

// mark 4 | size of the rest 8 | version made by 2 | version needed 2 | disk 4 | disk of the directory 4 |
// entries on this disk 8 | entries 8 | directory size 8 | directory offset 8
constexpr std::string_view zip64_end_mark = "PK\x06\x06";
constexpr std::size_t zip64_end_size = 56;
constexpr std::size_t zip64_end_directory_size_offset = 40;

// The locator stands right before the end record: mark 4 | disk 4 | offset of the Zip64 end record 8 | disks 4
constexpr std::string_view locator_mark = "PK\x06\x07";
constexpr std::size_t locator_size = 20;
constexpr std::size_t locator_target_offset = 8;

}  // namespace t2s::zip
