// These are switches with no default, so that the compiler asks for the word of a new value.
#include "trace2speedscope/model/stored_names.hpp"

namespace t2s {

std::string_view stored_name(FrameKind kind) {
  switch (kind) {
    case FrameKind::managed: return "managed";
    case FrameKind::jit: return "jit";
    case FrameKind::native: return "native";
    case FrameKind::system: return "system";
    case FrameKind::kernel: return "kernel";
    case FrameKind::inlined: return "inlined";
    case FrameKind::plain: return "plain";
    case FrameKind::group: return "group";
    case FrameKind::marker: return "marker";
  }
  return {};
}

std::string_view stored_name(Marker marker) {
  switch (marker) {
    case Marker::none: return "none";
    case Marker::type: return "type";
    case Marker::process: return "process";
    case Marker::thread: return "thread";
    case Marker::request: return "request";
    case Marker::other: return "other";
    case Marker::no_stack: return "no_stack";
    case Marker::truncated: return "truncated";
    case Marker::small: return "small";
    case Marker::too_deep: return "too_deep";
    case Marker::gc: return "gc";
    case Marker::jit: return "jit";
    case Marker::waiting: return "waiting";
    case Marker::preempted: return "preempted";
    case Marker::lock: return "lock";
    case Marker::sleep: return "sleep";
    case Marker::io: return "io";
    case Marker::awaiting: return "awaiting";
    case Marker::idle: return "idle";
  }
  return {};
}

std::string_view stored_name(Origin origin) {
  switch (origin) {
    case Origin::application: return "application";
    case Origin::dotnet_library: return "dotnet_library";
    case Origin::standard_library: return "standard_library";
    case Origin::package: return "package";
    case Origin::runtime: return "runtime";
    case Origin::native_library: return "native_library";
    case Origin::kernel: return "kernel";
    case Origin::group: return "group";
    case Origin::other: return "other";
  }
  return {};
}

std::string_view stored_name(MetricRole role) {
  switch (role) {
    case MetricRole::other: return "other";
    case MetricRole::cpu: return "cpu";
    case MetricRole::wall: return "wall";
    case MetricRole::latency: return "latency";
    case MetricRole::samples: return "samples";
  }
  return {};
}

std::string_view stored_name(View view) {
  switch (view) {
    case View::raw: return "raw";
    case View::readable: return "readable";
  }
  return {};
}

}  // namespace t2s
