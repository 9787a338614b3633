// The build id of an ELF file, which the recorder, the reader of perf.data and the symbolizer all have to find.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// The bytes of the id among these ELF notes. Empty if there is none before the notes end or are cut off.
std::string_view build_id_in_notes(std::string_view notes);

// In lower-case hexadecimal digits. Empty if all bytes are zero, which is how perf writes an id that it could not read.
std::string build_id_digits(std::string_view bytes);

}  // namespace t2s
