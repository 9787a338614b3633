// What a metadata record says of an EventSource's event, after its name. See NetTraceFormat.md in microsoft/perfview.
#pragma once

#include "readers/tasks/event_fields.hpp"
#include "records.hpp"

namespace t2s::nettrace {

// No sample depends on a description, so one that cannot be read to its end gives the fields before the fault.
tasks::EventDescription describe(const EventDefinition& definition, int version);

}  // namespace t2s::nettrace
