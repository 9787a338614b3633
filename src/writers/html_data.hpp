// The data of a page: an index in JSON, and a block of numbers for each profile. assets/page/data.js describes the
// index, and assets/page/profile.js the blocks.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "report_json.hpp"
#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/writers/html.hpp"

namespace t2s {

// Gives functions, lines and threads one number in all profiles of a page, so that a choice outlasts a switch.
class PageData {
 public:
  // Each of these adds a profile to the index, and returns its block.
  std::string add_profile(const StackSource& source, Nanos slice_length);
  std::string add_comparison(const Comparison& comparison);

  // After the last profile.
  void add_events(const Page& page);
  [[nodiscard]] Json index() const;

 private:
  // The runs of one of the page's threads, which either all wait or all do not.
  using Tracks = std::map<std::pair<std::size_t, bool>, std::vector<Run>>;

  std::string add_block(const StackSource& source, Tracks& tracks, Nanos slice_length);
  std::size_t number_of(const Frame& frame);
  std::size_t number_of(const Process& process, const Thread& thread);

  using FunctionKey = std::tuple<std::string, std::string, std::string, std::uint32_t, std::uint32_t, Origin>;
  using ProcessKey = std::tuple<std::uint32_t, std::optional<std::int64_t>, std::string>;
  std::map<FunctionKey, std::size_t> function_numbers_;
  std::map<std::tuple<std::size_t, std::string, std::uint32_t>, std::size_t> location_numbers_;
  std::map<ProcessKey, std::size_t> process_numbers_;
  std::map<std::tuple<std::size_t, std::optional<std::int64_t>, std::string>, std::size_t> thread_numbers_;
  Json functions_ = Json::array();
  Json locations_ = Json::array();
  Json processes_ = Json::array();
  Json threads_ = Json::array();
  Json profiles_ = Json::array();
  Json time_;
  // The starts of the first and the last slice that has a run.
  Nanos first_slice_ = INT64_MAX;
  Nanos last_slice_ = 0;
};

}  // namespace t2s
