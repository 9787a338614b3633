// A file of symbols that is damaged is not used at all, unlike a trace, of which the intact part is.
#pragma once

#include <memory>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s {

// Throws if the content breaks off while it is unpacked.
inline std::shared_ptr<const Storage> whole_storage(Content content) {
  Diagnostics unpacking;
  std::shared_ptr<const Storage> storage = content.storage(unpacking);
  if (const Diagnostic* damage = unpacking.first_damage()) throw Error(damage->text);
  return storage;
}

}  // namespace t2s
