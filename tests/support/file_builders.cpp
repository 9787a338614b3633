#include "file_builders.hpp"

#include <zlib.h>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/io/deflate.hpp"
#include "trace2speedscope/io/sink.hpp"

namespace t2s::test {
namespace {

constexpr std::size_t block_size = 512;
constexpr std::uint32_t code_start = 0x1000;

std::string symbol_record(const PdbSymbol& symbol) {
  ByteWriter body;
  if (symbol.size == 0) {
    body.u16(0x110E).u32(2).u32(symbol.offset - code_start).u16(1);
  } else {
    body.u16(0x1110).u64(0).u32(0).u32(symbol.size).u64(0).u32(0).u32(symbol.offset - code_start).u16(1).u8(0);
  }
  body.bytes(symbol.name).u8(0);
  return ByteWriter().u16(body.str().size()).bytes(body.str()).str();
}

// Appends the bytes as whole blocks, and returns the list of their numbers.
std::string add_blocks(const std::string& bytes, std::string& file) {
  ByteWriter numbers;
  for (std::size_t done = 0; done < bytes.size(); done += block_size) {
    numbers.u32(file.size() / block_size);
    file += bytes.substr(done, block_size);
    file.resize((file.size() + block_size - 1) / block_size * block_size);
  }
  return numbers.str();
}

}  // namespace

std::string build_msf(const std::vector<std::string>& streams) {
  std::string file(block_size, '\0');
  ByteWriter directory;
  directory.u32(streams.size());
  for (const std::string& stream : streams) directory.u32(stream.size());
  for (const std::string& stream : streams) directory.bytes(add_blocks(stream, file));
  const std::string directory_map = add_blocks(add_blocks(directory.str(), file), file);
  ByteWriter header;
  header.bytes("Microsoft C/C++ MSF 7.00\r\n\x1A")
      .bytes("DS")
      .number(0, 3)
      .u32(block_size)
      .u32(1)
      .u32(file.size() / block_size);
  header.u32(directory.str().size()).u32(0).bytes(directory_map);
  return file.replace(0, header.str().size(), header.str());
}

std::string build_pdb(std::uint32_t age, const std::vector<PdbSymbol>& symbols,
                      const std::vector<std::pair<std::uint32_t, std::uint32_t>>& to_original) {
  constexpr unsigned absent = 0xFFFF;
  std::string publics;
  std::string procedures(4, '\0');
  for (const PdbSymbol& symbol : symbols) (symbol.size == 0 ? publics : procedures) += symbol_record(symbol);
  ByteWriter map;
  for (const auto& [from, to] : to_original) map.u32(from).u32(to);
  const std::string section =
      ByteWriter().u64(0).u32(0x8000).u32(code_start).bytes(std::string(20, '\0')).u32(0x60000020).str();

  const std::string module = ByteWriter()
                                 .bytes(std::string(34, '\0'))
                                 .u16(5)
                                 .u32(procedures.size())
                                 .bytes(std::string(24, '\0'))
                                 .u16('a')
                                 .u16('b')
                                 .str();
  const std::string debug_streams = ByteWriter().u16(absent).u16(absent).u16(absent).u16(7).u16(absent).u16(6).str();
  ByteWriter information;
  information.u64(0)
      .u32(age)
      .u64(0)
      .u16(4)
      .u16(0)
      .u32(module.size())
      .bytes(std::string(20, '\0'))
      .u32(debug_streams.size());
  information.u32(0).u16(0).u16(0x8664).u32(0).bytes(module).bytes(debug_streams);
  // As in real files, the age in stream 1 is not the one that counts.
  const std::string identity = ByteWriter().u64(0).u32(age + 1).bytes(some_guid).str();
  return build_msf({"", identity, "", information.str(), publics, procedures, section, map.str()});
}

std::string build_zip(const ZipMembers& members, bool zip64) {
  ByteWriter out;
  ByteWriter directory;
  for (const auto& [name, bytes] : members) {
    const std::string extra = zip64 ? ByteWriter().u16(1).u16(16).u64(bytes.size()).u64(bytes.size()).str() : "";
    const std::uint64_t size = zip64 ? UINT32_MAX : bytes.size();
    ByteWriter common;
    common.u16(45)
        .u64(0)
        .u32(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()))
        .u32(size)
        .u32(size);
    common.u16(name.size()).u16(extra.size());
    directory.u32(0x02014B50)
        .u16(45)
        .bytes(common.str())
        .number(0, 6)
        .u32(0)
        .u32(out.str().size())
        .bytes(name)
        .bytes(extra);
    out.u32(0x04034B50).bytes(common.str()).bytes(name).bytes(extra).bytes(bytes);
  }
  const std::size_t offset = out.str().size();
  const std::size_t size = directory.str().size();
  out.bytes(directory.str());
  if (zip64) {
    out.u32(0x06064B50).u64(44).u16(45).u16(45).u64(0).u64(members.size()).u64(members.size()).u64(size).u64(offset);
    out.u32(0x07064B50).u32(0).u64(offset + size).u32(1);
  }
  return out.u32(0x06054B50)
      .u32(0)
      .u16(members.size())
      .u16(members.size())
      .u32(size)
      .u32(zip64 ? UINT32_MAX : offset)
      .u16(0)
      .str();
}

std::string gzipped(std::string_view bytes) {
  std::string packed;
  Output out(gzip_sink(function_sink([&](std::string_view part) { packed += part; })));
  (out << bytes).finish();
  return packed;
}

}  // namespace t2s::test
