// A file with its wrappers taken off, and the files that came with it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/input.hpp"
#include "trace2speedscope/io/listing.hpp"

namespace t2s {

struct OpenOptions {
  // Whether to inflate on a thread of its own.
  bool background = false;
  Meter::Listener on_progress;
};

// The bytes inside any number of gzip and zstd layers, decoded if they are text. Read them once, by input() or by
// storage().
class Content {
 public:
  // "-" is standard input.
  static Content open(const std::string& path, const OpenOptions& options = {});
  static Content of_bytes(std::string bytes);
  static Content of_stream(std::unique_ptr<Source> source);

  Input& input() { return *input_; }
  // The first bytes, for telling formats apart.
  std::string_view head();
  // Spools a stream if it has to, and reports a break in it.
  std::shared_ptr<const Storage> storage(Diagnostics& diagnostics);

  bool is_archive();
  std::vector<Member> archive_members(Diagnostics& diagnostics);

  // Whether the bytes began with a UTF-16 byte order mark, so that input() gives them converted to UTF-8.
  [[nodiscard]] bool was_decoded() const { return was_decoded_; }
  // Where these very bytes are on the disk; empty if they were piped or unpacked.
  [[nodiscard]] const std::string& plain_path() const { return plain_path_; }

 private:
  Content(std::unique_ptr<Source> source, std::shared_ptr<Meter> meter, int nesting, bool background);
  static Content of_storage(std::shared_ptr<const Storage> storage, std::shared_ptr<Meter> meter, bool background);

  [[nodiscard]] bool is_plain() const { return nesting_ == 0 && !was_decoded_; }

  std::unique_ptr<Input> input_;
  std::shared_ptr<const Storage> plain_storage_;
  std::string plain_path_;
  std::shared_ptr<Meter> meter_;
  int nesting_;
  bool was_decoded_ = false;
};

// What a reader is given.
struct Bundle {
  std::string name;  // of the trace, without its folder
  Content content;
  // The other members of its archive, or the other files of its folder.
  Listing companions;
  bool from_archive = false;
  // False if the user named the format. A reader of text refuses a guess that leaves most lines unreadable.
  bool format_guessed = false;
};

}  // namespace t2s
