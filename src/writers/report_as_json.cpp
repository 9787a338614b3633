#include "report_as_json.hpp"

#include <cmath>

#include "about_json.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json(nullptr);
}

template <class Row, class Spell>
Json rows_json(const std::vector<Row>& rows, std::size_t limit, Spell spell) {
  Json list = Json::array();
  for (const Row& row : rows) {
    if (list.size() < limit) list.push_back(spell(row));
  }
  return list;
}

template <class Row, class Spell>
Json section_json(const std::optional<std::vector<Row>>& rows, std::size_t limit, Spell spell) {
  return rows ? rows_json(*rows, limit, spell) : Json(nullptr);
}

Json request_json(const RequestSummary& request) {
  const auto part = [&](Nanos RequestSummary::Parts::*member) {
    return request.parts ? Json((*request.parts).*member) : Json(nullptr);
  };
  return {{"name", request.name},
          {"count", request.count},
          {"unfinished", request.unfinished},
          {"total_ns", request.total},
          {"median_ns", request.median},
          {"max_ns", request.longest},
          {"running_ns", part(&RequestSummary::Parts::running)},
          {"blocked_ns", part(&RequestSummary::Parts::blocked)},
          {"awaiting_ns", part(&RequestSummary::Parts::awaiting)}};
}

Json lock_json(const LockSummary& lock) {
  return {{"waits", lock.waits}, {"total_ns", lock.total}, {"waiters", lock.waiters}, {"holders", lock.holders}};
}

Json exception_json(const ExceptionSummary& type) {
  return {{"type", type.type}, {"throws", type.throws}, {"rethrows", type.rethrows}, {"frames", type.frames}};
}

Json gc_json(const GcSummary& gc) {
  return {{"count", gc.count},
          {"by_generation", gc.by_generation},
          {"pause_ns", gc.pause},
          {"longest_pause_ns", gc.longest_pause}};
}

}  // namespace

std::string command_for(const Finding& finding, const ReportLayout& layout) {
  return formatted("trace2speedscope top {} --view readable{}{}", layout.top_arguments,
                   finding.top_options.empty() ? "" : " ", finding.top_options);
}

Json report_as_json(const Report& report, const ReportLayout& layout) {
  const std::size_t limit = layout.rows.value_or(0) == 0 ? SIZE_MAX : layout.rows.value_or(0);
  const auto finding_json = [&](const Finding& finding) -> Json {
    constexpr double places = 10'000;
    return {{"kind", name_of(finding.kind)},
            {"text", finding.text},
            {"share", std::round(finding.share * places) / places},
            {"frames", finding.frames},
            {"command", command_for(finding, layout)}};
  };
  const auto function_json = [&](const TopRow& row) -> Json {
    return {{"name", row.name},
            {"module", row.module},
            {"self", weight_json(row.weights.self, report.metric)},
            {"total", weight_json(row.weights.total, report.metric)},
            {"file", row.file.empty() ? Json(nullptr) : Json(row.file)},
            {"line", row.line == 0 ? Json(nullptr) : Json(row.line)}};
  };
  const auto process_json = [&](const ProcessShare& row) -> Json {
    return {{"name", row.process.name},
            {"pid", or_null(row.process.pid)},
            {"parent_pid", or_null(row.process.parent_pid)},
            {"self", weight_json(row.weights.self, report.metric)},
            {"total", weight_json(row.weights.total, report.metric)}};
  };
  return {{"about", about_json(report.about)},
          {"warnings", report.warnings},
          {"findings", rows_json(report.findings, SIZE_MAX, finding_json)},
          {"metric", report.metric.name},
          {"unit", report.metric.unit_name()},
          {"running", weight_json(report.running, report.metric)},
          {"functions", rows_json(report.functions, limit, function_json)},
          {"hot_path", report.hot_path},
          {"processes", rows_json(report.processes, limit, process_json)},
          {"requests", section_json(report.requests, limit, request_json)},
          {"gc", report.gc ? gc_json(*report.gc) : Json(nullptr)},
          {"jit", report.jit ? Json{{"methods", report.jit->methods}, {"total_ns", report.jit->total}} : Json(nullptr)},
          {"locks", section_json(report.locks, limit, lock_json)},
          {"exceptions", section_json(report.exceptions, limit, exception_json)}};
}

}  // namespace t2s
