// Finds the description and the records of a recording, in each of the forms that perf writes:
//
//   a file     a header, the events, the records, and the sections of the features
//   a pipe     a header of 16 bytes, and then records, of which the first describe the recording
//   a folder   the file `data`, and beside it data.0, data.1 and so on, with the records of each of perf's threads
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "description.hpp"
#include "record_stream.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::perf {

class Container {
 public:
  struct Part {
    std::string name;  // empty for the file itself
    std::unique_ptr<RecordStream> records;
  };

  // Throws if the events cannot be read, since then no record can.
  Container(std::shared_ptr<const Storage> file, Description& description);

  // The records of the file itself, without those of its parts.
  [[nodiscard]] std::unique_ptr<RecordStream> open_records() const { return records_in(records_); }
  std::vector<Part> open_parts(const Listing& companions, Diagnostics& diagnostics) const;
  // Whether the constructor has already given this record of the file itself to the description.
  [[nodiscard]] bool was_described(const Record& record) const { return record.offset < described_until_; }
  void report(Diagnostics& diagnostics) const;
  // Whether report() says that the file ends early, which explains a last record that is not whole.
  [[nodiscard]] bool ends_early() const { return is_unfinished_ || is_cut_off_; }

 private:
  struct Section {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };
  static Section read_section(ByteCursor& bytes) { return {.offset = bytes.u64(), .size = bytes.u64()}; }

  [[nodiscard]] bool holds(Section section) const;
  [[nodiscard]] std::unique_ptr<RecordStream> records_in(Section section) const;
  void read_start_of_pipe();
  void read_file_header(ByteCursor header);
  void read_events(Section table, std::uint64_t entry_size);
  void read_features(std::string_view bits);

  std::shared_ptr<const Storage> file_;
  Description& description_;
  Section records_;
  Section first_mappings_;
  std::uint64_t described_until_ = 0;
  bool is_unfinished_ = false;
  bool is_cut_off_ = false;
  Tally damaged_features_;
};

}  // namespace t2s::perf
