// How a report is printed. The keys of its JSON are a promise: add to them, never change them.
#pragma once

#include <cstdint>
#include <optional>

namespace t2s {

enum class ReportFormat : std::uint8_t { table, json, markdown };

struct ReportStyle {
  ReportFormat format = ReportFormat::table;
  // Of the terminal. Names are clipped to fit it, and numbers never.
  std::optional<std::size_t> width;
};

}  // namespace t2s
