// One pass over a nettrace file. Damage inside a block costs the rest of that block; damage to the framing ends the
// pass.
#include "trace2speedscope/readers/nettrace_reader.hpp"
#include "event_handler.hpp"
#include "framing.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace nettrace {
namespace {

// Version 3 has no block header, and each record holds its own stack.
void read_netperf_events(ByteCursor content, EventHandler& events) {
  constexpr std::size_t activity_guids = 32;
  while (!content.at_end()) {
    ByteCursor fields = content.take(content.u32());
    if (fields.at_end()) continue;
    Record record;
    record.metadata_id = fields.u32();
    record.thread = fields.u32();
    record.ticks = fields.u64();
    record.payload = fields.take(fields.skip(activity_guids).u32());
    if (record.metadata_id == 0) {
      events.define(read_definition(record.payload));
      continue;
    }
    record.stack_id = 1;
    events.stacks().forget_all();
    events.stacks().define(record.stack_id, fields.take(fields.u32()));
    events.handle(record);
  }
}

void read_events(ByteCursor content, int version, EventHandler& events) {
  if (version == 3) {
    read_netperf_events(content, events);
    return;
  }
  RecordReader records(content, version);
  while (const Record* record = records.next()) events.handle(*record);
}

void read_metadata(ByteCursor content, int version, EventHandler& events) {
  if (version >= 6) {
    const std::uint16_t header_size = content.u16();
    content.skip(header_size);
    while (!content.at_end()) events.define(read_definition_row(content.take(content.u16())));
    return;
  }
  RecordReader records(content, version);
  while (const Record* record = records.next()) events.define(read_definition(record->payload));
}

// Reads how many events one thread has written, and returns that thread.
std::uint64_t read_thread_total(ByteCursor& content, EventHandler& events) {
  const std::uint64_t thread = content.varint();
  events.check_sequence(thread, read_varint32(content));
  return thread;
}

void read_removed_threads(ByteCursor content, EventHandler& events) {
  while (!content.at_end()) events.losses().forget(read_thread_total(content, events));
}

void read_sequence_point(ByteCursor content, int version, EventHandler& events) {
  events.pass_sequence_point();
  content.u64();  // the time
  if (version >= 6) {
    constexpr std::uint32_t forgets_threads = 1;
    const std::uint32_t flags = content.u32();
    for (std::uint32_t threads = content.u32(); threads > 0; --threads) read_thread_total(content, events);
    if ((flags & forgets_threads) != 0) events.losses().forget_all();
    return;
  }
  for (std::uint32_t threads = content.u32(); threads > 0; --threads) {
    const std::uint64_t thread = content.u64();
    events.check_sequence(thread, content.u32());
  }
}

void read_block(const Block& block, int version, EventHandler& events) {
  switch (block.kind) {
    case BlockKind::events: read_events(block.content, version, events); break;
    case BlockKind::metadata: read_metadata(block.content, version, events); break;
    case BlockKind::sequence_point: read_sequence_point(block.content, version, events); break;
    case BlockKind::stacks: events.stacks().read_block(block.content); break;
    case BlockKind::threads: events.threads().read_block(block.content); break;
    case BlockKind::removed_threads: read_removed_threads(block.content, events); break;
    case BlockKind::labels: events.source_events().read_labels(block.content); break;
    default: break;
  }
}

// Returns the last block: the end mark, or the one that was cut off.
Block read_blocks(BlockReader& blocks, EventHandler& events, Tally& damaged) {
  while (true) {
    const Block block = blocks.next();
    try {
      read_block(block, blocks.header().version, events);
    } catch (const Error& error) {
      if (!block.cut_off) damaged.add(error.message());
      events.note_unread_events();
    }
    if (block.kind == BlockKind::end || block.cut_off) return block;
  }
}

}  // namespace
}  // namespace nettrace

void read_nettrace(Bundle& bundle, ReadContext& context) {
  Input& input = bundle.content.input();
  nettrace::BlockReader blocks(input);
  nettrace::EventHandler events(context, blocks.header());
  Tally damaged;
  std::string fault;
  try {
    if (nettrace::read_blocks(blocks, events, damaged).cut_off) {
      fault = formatted("the trace is cut off at byte {}; everything before that was read", input.offset());
    }
  } catch (const Error& error) {
    fault = error.message() + "; nothing after that could be read";
  }
  if (!fault.empty()) {
    context.diagnostics.damage(fault);
  } else if (const std::uint64_t end = input.offset(); input.skip_rest() > 0) {
    context.diagnostics.damage(formatted("the trace ends at byte {}, and the {} after that were not read", end,
                                         format_count(input.offset() - end, "byte")));
  }
  if (damaged.count > 0) {
    context.diagnostics.damage(
        formatted("skipped part of {}; the first {}", format_count(damaged.count, "damaged block"), damaged.first));
  }
  events.finish(fault.empty());
}

}  // namespace t2s
