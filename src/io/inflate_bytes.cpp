#include "trace2speedscope/io/inflate_bytes.hpp"

#include <memory>
#include <utility>

#include "inflate.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {

std::string inflate_bytes(std::string packed, std::size_t size, const std::string& subject) {
  const auto meter = std::make_shared<Meter>();
  meter->count(packed.size());
  const std::unique_ptr<Source> source =
      deflate_source(std::make_unique<Input>(storage_source(memory_storage(std::move(packed)))), meter, subject);
  std::string bytes;
  std::string buffer(64 * limits::kibibyte, '\0');
  while (bytes.size() <= size) {
    const std::size_t count = source->read(buffer);
    if (count == 0) break;
    bytes.append(buffer, 0, count);
  }
  if (bytes.size() != size) throw Error(formatted("{} does not unpack to the {} bytes that it states", subject, size));
  return bytes;
}

}  // namespace t2s
