#include "in_memory.hpp"

#include <algorithm>
#include <stdexcept>

#include "pipeline/write_profile.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"

namespace t2s::test {
namespace {

template <class Add>
Loaded load_with(const Options& options, Add add) {
  Job job{options, {}, {}};
  Needs needs = needs_of_sums(options);
  needs.detail = std::max(needs.detail, Detail::runs);
  needs.lines = options.report.subject == TopSubject::line;
  Loader loader(job, needs);
  add(loader);
  Loaded loaded{loader.finish().source, job.diagnostics};
  if (const auto fault = validate(loaded.source)) throw std::logic_error(*fault);
  return loaded;
}

}  // namespace

Stacks Loaded::stacks() const { return stacks_of(source); }

std::string Loaded::messages() const {
  std::string text;
  for (const Diagnostic& entry : diagnostics.entries()) text += entry.text + "\n";
  return text;
}

Loaded load_bytes(std::string bytes, const Options& options) {
  return load_with(options, [&](Loader& loader) { loader.add(Content::of_bytes(std::move(bytes)), "-", "trace"); });
}

Loaded load_file(const std::string& path, const Options& options) {
  return load_with(options, [&](Loader& loader) { loader.add(path); });
}

Options with_metric(std::string metric) {
  Options options;
  options.metric = std::move(metric);
  return options;
}

std::string load_error(std::string bytes, const Options& options) {
  try {
    load_bytes(std::move(bytes), options);
    return {};
  } catch (const Error& error) {
    return error.message();
  }
}

std::string convert_bytes(std::string bytes, Options options) {
  if (options.output.empty()) options.output = "-";
  Job job{std::move(options), {}, {}};
  const Destination destination = choose_destination(job.options);
  Loader loader(job, needs_of(destination, job.options));
  loader.add(Content::of_bytes(std::move(bytes)), "-", "trace");
  std::string written;
  write_profile(loader.finish(), destination, job, [&](const Destination& target, const WriteContent& write_content) {
    emit(target, job.options.jobs, write_content, [&](std::string_view part) { written += part; });
    return written.size();
  });
  return written;
}

Stacks stacks_of(const StackSource& source) {
  Stacks stacks;
  std::vector<FrameId> frames;
  for (const Run& total : MetricView(source).stack_totals()) {
    source.stacks.frames_of(total.stack, frames);
    std::vector<std::string> names;
    names.reserve(frames.size());
    for (const FrameId frame : frames) names.push_back(source.frames[frame].full_name());
    stacks[join(names, ";")] += total.weight;
  }
  return stacks;
}

StackId add_stack(StackSource& source, std::string_view frames) {
  StackId stack = StackId::root;
  for (const std::string_view name : split(frames, ';'))
    stack = source.stacks.child(stack, source.frames.intern({name, {}, {}}));
  return stack;
}

}  // namespace t2s::test
