// The two ways in which an EventSource describes its events in an ETL file: in a manifest that it logs before them, or
// inside each event, as TraceLogging does.
#pragma once

#include <string_view>
#include <vector>

#include "event.hpp"
#include "readers/tasks/event_fields.hpp"

namespace t2s::etl {

// An EventSource writes its manifest in one fixed style, and only that is understood.
std::vector<tasks::EventDescription> describe_by_manifest(std::string_view manifest);
// Throws if the schema is damaged.
tasks::EventDescription describe_by_schema(const ModernHeader& header);

}  // namespace t2s::etl
