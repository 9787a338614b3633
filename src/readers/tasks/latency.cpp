#include "latency.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "trace2speedscope/base/format.hpp"
#include "wait_graph.hpp"

namespace t2s::tasks {
namespace {

// Pieces that overlap divide their time equally. The clock here runs at 1/n of the real one's speed while n pieces are
// open, so a piece's share is how far it ran between the piece's ends. The pieces are sorted by their starts.
std::vector<double> shares_of(const std::vector<Piece>& pieces) {
  using End = std::pair<Nanos, std::size_t>;
  std::priority_queue<End, std::vector<End>, std::greater<>> open;
  std::vector<double> shares(pieces.size());
  double clock = 0;
  Nanos now = 0;
  const auto advance_to = [&](Nanos time) {
    clock = open.empty() ? 0 : clock + static_cast<double>(time - now) / static_cast<double>(open.size());
    now = time;
  };
  const auto close_until = [&](Nanos time) {
    for (; !open.empty() && open.top().first <= time; open.pop()) {
      advance_to(open.top().first);
      shares[open.top().second] += clock;
    }
  };
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    close_until(pieces[index].start);
    advance_to(pieces[index].start);
    shares[index] = -clock;
    open.emplace(pieces[index].end, index);
  }
  close_until(INT64_MAX);
  return shares;
}

}  // namespace

// Moves the parts of the candidates that lie in gaps to the pieces.
void Latency::fill_gaps() {
  if (candidates_.empty()) return;
  for (const Piece& candidate : candidates_) {
    auto gap = std::partition_point(gaps_.begin(), gaps_.end(), [&](auto& at) { return at.end <= candidate.start; });
    for (; gap != gaps_.end() && gap->start < candidate.end; ++gap)
      pieces_.push_back({std::max(gap->start, candidate.start), std::min(gap->end, candidate.end), candidate.stack});
  }
  candidates_.clear();
  if (gaps_.empty()) return;
  const Piece window{gaps_.front().start, gaps_.back().end, gaps_.front().stack};
  gaps_.clear();
  add_gaps(pieces_, window, gaps_);
}

// Each source of evidence explains only the time that the surer ones before it have left.
void Latency::add_request(SpanLog& log, const Piece& whole, TaskId last_task) {
  WaitGraph graph(log.spans);
  const auto offer = [&](auto is_wanted) {
    for (const Span& span : log.spans) {
      if (is_wanted(span) && span.start < span.end) candidates_.push_back({span.start, span.end, span.stack});
    }
    fill_gaps();
  };
  const auto is_confirmed = [&](const Span& span) {
    return std::any_of(log.last_seen.begin(), log.last_seen.end(),
                       [&](const auto& seen) { return seen.first == span.task && span.end <= seen.second; });
  };
  if (whole.start < whole.end) gaps_ = {whole};
  graph.add_task(last_task, whole, candidates_);
  fill_gaps();
  offer([](const Span& span) { return span.kind == Span::Kind::call; });
  offer([&](const Span& span) { return span.kind == Span::Kind::borrowed && is_confirmed(span); });
  if (!gaps_.empty()) {
    for (const TaskId task : graph.top_level_tasks()) graph.add_task(task, whole, candidates_);
    fill_gaps();
    offer([](const Span& span) { return span.kind == Span::Kind::run && span.task == 0; });
    offer([](const Span& span) { return span.kind == Span::Kind::borrowed; });
  }
  pieces_.insert(pieces_.end(), gaps_.begin(), gaps_.end());
  gaps_.clear();
  add_samples();
  log.spans.clear();
  log.last_seen.clear();
}

void Latency::add_top_level_tasks(SpanLog& log, AddressStackId unexplained) {
  WaitGraph graph(log.spans);
  for (const TaskId task : graph.top_level_tasks()) {
    graph.add_task(task, {INT64_MIN, INT64_MAX, unexplained}, pieces_);
    add_samples();
  }
  log = {};
}

ThreadId Latency::free_row(Nanos start, Nanos end) {
  const bool keeps_time = context_.options.needs.detail != Detail::totals;
  if (!keeps_time && !rows_.empty()) return rows_.top().second;
  std::vector<Thread>& threads = context_.source.threads;
  auto row = id_at<ThreadId>(threads.size());
  if (!rows_.empty() && rows_.top().first <= start) {
    row = rows_.top().second;
    rows_.pop();
  } else {
    threads.push_back({process_, std::nullopt, keeps_time ? formatted("Latency {}", rows_.size() + 1) : "Latency"});
  }
  rows_.emplace(end, row);
  return row;
}

// The pieces leave no gap. They are laid end to end, which moves only those that overlapped.
void Latency::add_samples() {
  if (pieces_.empty()) return;
  std::stable_sort(pieces_.begin(), pieces_.end(), [](const Piece& a, const Piece& b) { return a.start < b.start; });
  const std::vector<double> shares = shares_of(pieces_);
  const Nanos start = pieces_.front().start;
  Nanos end = start;
  for (const Piece& piece : pieces_) end = std::max(end, piece.end);
  const ThreadId row = free_row(start, end);
  double elapsed = 0;
  Nanos now = start;
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    elapsed += shares[index];
    const bool is_last = index + 1 == pieces_.size();
    if (!is_last && pieces_[index + 1].stack == pieces_[index].stack) continue;
    const bool reaches_end = is_last || elapsed >= static_cast<double>(end - start);
    const Nanos until = reaches_end ? end : std::clamp<Nanos>(start + std::llround(elapsed), now, end);
    if (until > now)
      context_.tracks.add({row, metric_, now, until - now, to_run_stack(pieces_[index].stack)}, code_changed_);
    now = until;
  }
  pieces_.clear();
}

}  // namespace t2s::tasks
