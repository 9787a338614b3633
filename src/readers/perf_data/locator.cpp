#include "locator.hpp"

#include <utility>

#include "trace2speedscope/base/error.hpp"

namespace t2s::perf {
namespace {

// An image holds this many bits of offset. The kernel's offsets are its addresses, so it may need several images.
constexpr unsigned image_bits = 40;
constexpr std::uint64_t image_size = std::uint64_t{1} << image_bits;

}  // namespace

Locator::Locator(ReadContext& context, UnnamedStacks& unnamed, Mappings& mappings, const Listing& companions)
    : context_(context),
      unnamed_(unnamed),
      mappings_(mappings),
      jit_names_(mappings, companions, context.options.elf_files, context.diagnostics),
      namer_(context.source.frames),
      unknown_(namer_.frame_of({.module = "[unknown]"})) {}

void Locator::call(const Place& place, std::optional<std::uint64_t> time) {
  if (place.mapping == nullptr) return unnamed_.stacks.queue_call(Address::of_marker(unknown_));
  const Mapping& mapping = *place.mapping;
  MappedFile& file = *mapping.file;
  const std::uint64_t address = place.instruction();
  std::string_view symbol;
  if (file.kind == MappedFile::Kind::elf && file.embedded == nullptr && !file.is_from_jit_dump) {
    return call_in_file(place);
  }
  if (file.kind == MappedFile::Kind::elf && !file.is_from_jit_dump) {
    // The file itself, where it is at hand, has lines and inlined calls too.
    symbol = embedded_symbol_at(mapping, address);
    ElfBinary* binary = mappings_.binary_of(file);
    if (symbol.empty() || (binary != nullptr && binary->symbol_at(mapping.offset_of(address))))
      return call_in_file(place);
  } else if (file.kind == MappedFile::Kind::compiled && file.embedded == nullptr) {
    symbol = jit_names_.find(file.owner, address, time);
  } else if (file.kind == MappedFile::Kind::assembly) {
    // perf never looks for the code of a file in a process's map, and the raw view keeps the frames that perf gives.
    symbol = jit_names_.find_precompiled(mapping, address);
    if (symbol.empty() && context_.options.needs.readable) symbol = jit_names_.find(file.owner, address, time);
  } else {
    symbol = mappings_.symbol_at(mapping, address);
  }
  call_named(file, symbol);
}

void Locator::call_in_file(const Place& place) {
  const MappedFile& file = *place.mapping->file;
  const std::uint64_t offset = place.mapping->offset_of(place.address);
  // The raw view has the frames of `perf script`, which shows inlined calls only in the stacks that it unwinds.
  const bool shows_inlined_calls = place.was_unwound || context_.options.needs.readable;
  if (file.id >= last_images_.size()) last_images_.resize(file.id + std::size_t{1});
  Image& image = last_images_[file.id];
  const std::uint64_t part = offset >> image_bits;
  if (image.part != part || image.shows_inlined_calls != shows_inlined_calls)
    image = {part, shows_inlined_calls, start_of_image(file, part, shows_inlined_calls)};
  unnamed_.stacks.queue_call({image.start + offset % image_size,
                              place.is_return_address ? Address::Role::return_address : Address::Role::instruction});
}

std::uint64_t Locator::start_of_image(const MappedFile& file, std::uint64_t part, bool shows_inlined_calls) {
  return image_starts_.find_or_make({std::uint64_t{file.id} * 2 + (shows_inlined_calls ? 1 : 0), part}, [&] {
    const std::uint64_t number = image_starts_.values().size() + 1;
    if (number >= UINT64_MAX / image_size) throw Error("its samples lie in more than 16 million files");
    if (ElfFiles* files = context_.options.elf_files; files != nullptr && file.is_kernel && context_.options.jobs > 1)
      files->read_kernel_symbols_ahead();
    CodeModule module = mappings_.module_of(file);
    module.file_offset = part * image_size;
    module.shows_inlined_calls = shows_inlined_calls;
    module.wants_lines = context_.options.needs.lines && context_.options.needs.readable;
    unnamed_.code.add_image(CodeMap::kernel, {number * image_size, image_size, CodeChange::present_at_start()},
                            std::move(module));
    return number * image_size;
  });
}

// Every symbol's text stays where it is until the reader ends, so its address stands for it.
void Locator::call_named(const MappedFile& file, std::string_view symbol) {
  const PairKey key{file.id, symbol.empty() ? 0 : reinterpret_cast<std::uintptr_t>(symbol.data())};
  const auto& frames =
      named_.find_or_make(key, [&] { return namer_.frames_of({.symbol = symbol, .module = file.path}); });
  for (const FrameId frame : frames) unnamed_.stacks.queue_call(Address::of_marker(frame));
}

}  // namespace t2s::perf
