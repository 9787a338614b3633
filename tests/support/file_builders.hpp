// Small PDBs and archives.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace t2s::test {

struct PdbSymbol {
  std::uint32_t offset;  // in the image, whose one section of code runs from 0x1000 to 0x9000
  std::uint32_t size;    // zero for a public symbol
  std::string name;
};

constexpr std::string_view some_guid = "\x04\x03\x02\x01\x06\x05\x08\x07\x09\x0A\x0B\x0C\x0D\x0E\x0F\x10";
constexpr std::string_view some_guid_text = "0102030405060708090A0B0C0D0E0F10";

// The container of a PDB.
std::string build_msf(const std::vector<std::string>& streams);
// `to_original` is the OMAP table of an image that was rearranged.
std::string build_pdb(std::uint32_t age, const std::vector<PdbSymbol>& symbols,
                      const std::vector<std::pair<std::uint32_t, std::uint32_t>>& to_original = {});

using ZipMembers = std::vector<std::pair<std::string, std::string>>;
// Stored, not deflated.
std::string build_zip(const ZipMembers& members, bool zip64 = false);
std::string gzipped(std::string_view bytes);

}  // namespace t2s::test
