#include "trace2speedscope/io/bundle.hpp"

#include <utility>

#include "inflate.hpp"
#include "tar_source.hpp"
#include "text_decoding.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/background.hpp"
#include "zip_source.hpp"
#include "zstd_source.hpp"

namespace t2s {
namespace {

void check_nesting(int nesting) {
  if (nesting > limits::container_nesting) {
    throw Error(
        formatted("has more nested archives and compressed layers than the limit of {}", limits::container_nesting));
  }
}

// Ends quietly where the input is damaged.
class IntactPart : public Source {
 public:
  explicit IntactPart(Input& input) : input_(input) {}
  std::size_t read(std::span<char> buffer) override { return input_.take_into(buffer); }

 private:
  Input& input_;
};

}  // namespace

Content::Content(std::unique_ptr<Source> source, std::shared_ptr<Meter> meter, int nesting, bool background)
    : input_(std::make_unique<Input>(std::move(source))), meter_(std::move(meter)), nesting_(nesting) {
  check_nesting(nesting_);
  while (is_gzip(input_->peek(4)) || is_zstd(input_->peek(4))) {
    check_nesting(++nesting_);
    const auto unpack = is_gzip(input_->peek(4)) ? gzip_source : zstd_source;
    input_ = std::make_unique<Input>(unpack(std::move(input_), meter_));
  }
  if (const std::optional<ByteOrder> order = utf16_byte_order(input_->peek(4))) {
    input_ = std::make_unique<Input>(utf16_source(std::move(input_), *order));
    was_decoded_ = true;
  }
  // A UTF-16 mark has become this one by now.
  if (input_->peek(utf8_mark.size()).starts_with(utf8_mark)) input_->consume(utf8_mark.size());
  if (!is_plain() && background) input_ = std::make_unique<Input>(background_source(std::move(input_)));
}

Content Content::of_storage(std::shared_ptr<const Storage> storage, std::shared_ptr<Meter> meter, bool background) {
  Content content(storage_source(storage), std::move(meter), 0, background);
  if (content.is_plain()) content.plain_storage_ = std::move(storage);
  return content;
}

Content Content::open(const std::string& path, const OpenOptions& options) {
  File file = path == "-" ? File::standard_input() : File::open(path);
  const std::uint64_t size = file.size().value_or(0);
  const auto meter = std::make_shared<Meter>(options.on_progress, size);
  if (size == 0) return {stream_source(std::move(file), meter), meter, 0, options.background};
  Content content = of_storage(file_storage(std::move(file), size, meter), meter, options.background);
  if (content.plain_storage_ && path != "-") content.plain_path_ = path;
  return content;
}

Content Content::of_bytes(std::string bytes) {
  const auto meter = std::make_shared<Meter>();
  meter->count(bytes.size());
  return of_storage(memory_storage(std::move(bytes)), meter, false);
}

Content Content::of_stream(std::unique_ptr<Source> source) {
  return {std::move(source), std::make_shared<Meter>(), 0, false};
}

std::string_view Content::head() {
  constexpr std::size_t head_size = 120 * limits::kibibyte;
  return input_->peek(head_size).substr(0, head_size);
}

std::shared_ptr<const Storage> Content::storage(Diagnostics& diagnostics) {
  std::shared_ptr<const Storage> storage = plain_storage_;
  if (!storage) {
    IntactPart intact(*input_);
    storage = spool(intact);
    if (input_->damage()) diagnostics.damage(*input_->damage());
  }
  input_ = std::make_unique<Input>(storage_source(memory_storage({})));
  return storage;
}

bool Content::is_archive() { return is_zip(input_->peek(4)) || is_tar(input_->peek(tar_block_size)); }

std::vector<Member> Content::archive_members(Diagnostics& diagnostics) {
  const std::shared_ptr<const Storage> archive = storage(diagnostics);
  std::vector<Member> members;
  if (is_tar(archive->bytes_at(0, tar_block_size))) {
    for (const TarEntry& entry : list_tar(*archive, diagnostics)) {
      members.push_back({entry.name, [archive, entry, meter = meter_, nesting = nesting_](bool background) {
                           return Content(tar_source(archive, entry), meter, nesting + 1, background);
                         }});
    }
    return members;
  }
  for (const ZipEntry& entry : list_zip(*archive, diagnostics)) {
    members.push_back({entry.name, [archive, entry, meter = meter_, nesting = nesting_](bool background) {
                         return Content(zip_source(archive, entry, meter), meter, nesting + 1, background);
                       }});
  }
  return members;
}

}  // namespace t2s
