#include "trace2speedscope/pipeline/convert.hpp"

#include "folder_input.hpp"
#include "input_formats.hpp"
#include "write_profile.hpp"

namespace t2s {

std::string convert(Job& job) {
  const Destination destination = choose_destination(job.options);
  // An input that cannot be opened is the first thing to hear of, and an output that cannot be written the second.
  for (const std::string& input : job.options.inputs) {
    if (input != "-" && path_kind(input) != PathKind::other && !is_folder_input(input))
      File::open(file_of_input(input));
  }
  OutputFile file(destination.path);
  job.options.output = destination.path;  // which a folder among the inputs may hold
  write_profile(load(job.options.inputs, job, needs_of(destination, job.options)), destination, file, job);
  return destination.path;
}

}  // namespace t2s
