#include "specimens.hpp"

#include <bit>

#include "file_builders.hpp"

namespace t2s::test {
namespace {

std::string short_text(std::string_view text) { return ByteWriter().u16(text.size()).bytes(text).str(); }

std::string allocation_tick(std::size_t pointer_size, std::uint64_t bytes, std::string_view type) {
  return ByteWriter().u32(bytes).u32(0).u16(0).u64(bytes).number(1, pointer_size).bytes(utf16z(type)).u32(0).str();
}

}  // namespace

std::string nettrace_specimen(NettraceLayout layout) {
  constexpr std::string_view runtime = NettraceBuilder::runtime;
  NettraceBuilder trace(layout);
  if (layout.version >= 6) trace.define_thread(1, NettraceBuilder::pid, 1).define_thread(2, NettraceBuilder::pid, 2);
  trace.event({runtime, 143}, 1, 10, method_payload(0x3000, 0x100, "dynamicClass", "Made"));
  for (std::uint64_t round = 1; round <= 6; ++round) {
    trace.sample(1, round * 1000, {round < 4 ? 0x3010U : 0x2010U, 0x1010}).sample(2, round * 1000, {0x9999, 0x1020});
    if (round == 3)
      trace.event({runtime, 144}, 1, 3500, method_payload(0x3000, 0x100, "dynamicClass", "Made")).sequence_point();
  }
  trace.event({runtime, 10}, 1, 6100, allocation_tick(layout.pointer_size, 100'000, "System.Byte[]"), {0x2010, 0x1010});
  trace.event({runtime, 80}, 1, 6200, utf16z("System.FormatException") + utf16z("bad"), {0x1010});
  trace.event({runtime, 81}, 2, 6300, ByteWriter().u8(0).u16(0).str(), {0x1020});
  trace.event({runtime, 91}, 2, 6800, ByteWriter().u8(0).u16(0).u64(std::bit_cast<std::uint64_t>(450'000.0)).str());
  return trace.method(0x1000, "Main").method(0x2000, "Work").finish();
}

std::string kernel_nettrace_specimen(bool compressed_headers) {
  constexpr std::uint64_t kernel = 0xFFFFFFFF81000000;
  NettraceBuilder trace({6, 8, compressed_headers});
  const auto system_event = [&](std::uint32_t id, std::uint64_t thread, const ByteWriter& payload) {
    trace.event({"Universal.System", id}, thread, 0, payload.str());
  };
  const auto add_code = [&](std::uint64_t thread, std::uint64_t start, std::string_view path, std::string_view symbol) {
    const std::uint64_t id = start % 251;
    system_event(
        3, thread,
        ByteWriter().varint(id).varint(start).varint(start + 0xFFF).varint(0).bytes(short_text(path)).varint(0));
    system_event(4, thread,
                 ByteWriter().varint(id).varint(id).varint(start).varint(start + 0xFF).bytes(short_text(symbol)));
  };
  trace.define_thread(1, 100, 101, "worker").define_thread(2, 200, 201);
  system_event(0, 1, ByteWriter().varint(100).bytes(short_text("web")).bytes(short_text("")));
  system_event(1, 2, ByteWriter().varint(200).bytes(short_text("tool")).bytes(short_text("")));
  add_code(1, 0x1000, "/usr/lib/libc.so.6", "start_thread");
  add_code(1, 0x5000, "/memfd:doublemapper (deleted)", "instance void [Web] Shop.Cart::Add(int32)[QuickJitted]");
  add_code(1, kernel, "vmlinux", "schedule");
  add_code(2, 0x1000, "/opt/tool", "main");
  const std::string one = ByteWriter().varint(1).str();
  trace.event({"Universal.Events", 7, "cpu"}, 1, 1000, one, {0x5010, 0x1010});
  trace.event({"Universal.Events", 7, "cpu"}, 2, 1000, one, {0x1800, 0x1010}).sequence_point();
  trace.event({"Universal.Events", 8, "cswitch"}, 1, 2000, ByteWriter().varint(7000).str(),
              {kernel + 1, 0x5010, 0x1010});
  trace.event({"Universal.Events", 7, "cpu"}, 1, 9000, one, {0x5010, 0x1010});
  return trace.finish("");
}

std::string etl_specimen(EtlLayout layout) {
  EtlBuilder trace(layout);
  const std::uint64_t kernel = trace.kernel_base();
  trace.interval(73, 1000)
      .process(EtlBuilder::alive_at_start, 10, "app.exe")
      .thread(EtlBuilder::alive_at_start, 10, 11, "main");
  trace.image(EtlBuilder::alive_at_start, 0, kernel, R"(\SystemRoot\system32\ntoskrnl.exe)");
  trace.image(EtlBuilder::alive_at_start, 10, 0x70000, R"(\Windows\System32\NTDLL.dll)");
  trace.at(5)
      .image(EtlBuilder::load, 10, 0x10000, R"(C:\App\app.exe)")
      .pdb(10, 0x10000, some_guid, 26, R"(D:\build\app.pdb)");
  for (std::uint64_t time = 1000; time <= 8000; time += 1000) {
    trace.at(time)
        .on_cpu(time % 2000 == 0 ? 0 : 1)
        .sample_with_stack(10, 11, {0x11010, 0x12020, 0x70010})
        .sample(0, kernel);
  }
  trace.at(9000)
      .sample(11, kernel + 5)
      .use_key({9000, 10, 11}, true, 77)
      .at(9100)
      .on_cpu(1)
      .stack({9000, 10, 11}, {0x50010, 0x70010});
  trace.at(9500).context_switch(11, 0).at(12'500).context_switch(0, 11).stack({12'500, 10, 11}, {0x12020, 0x70010});
  trace.at(12'600).clr(false, 10, 10, 11, allocation_tick(layout.pointer_size, 100'000, "System.String"));
  trace.clr(false, 82, 10, 11,
            ByteWriter().u32(0).u32(2).number(0x50010, layout.pointer_size).number(0x70010, layout.pointer_size).str());
  trace.at(13'000).define_key(77, {kernel + 5, kernel + 9});
  trace.clr(true, 144, 10, 11, method_payload(0x50000, 0x100, "T", "Managed"))
      .clr(true, 154, 10, 11, module_payload(1, R"(C:\App\Lib.dll)"));
  return trace.finish();
}

std::string perf_specimen() {
  return "# ========\n# event : name = cpu-clock, , type = 1, { sample_period, sample_freq } = 1000, freq = 1\n# "
         "========\n#\n"
         "app 10/10 [000] 5.000000: PERF_RECORD_COMM exec: app:10/10\n"
         "worker 1 10/11 [001]     5.001000:    1000000 cpu-clock: \n"
         "\t            1510 add+0x3 (inlined)\n"
         "\t            1510 _ZN4shop3sumEi+0x13 (/opt/app)\n  sum.cpp:31\n"
         "\t    7f0000001006 instance void [Web] Shop.Cart::Add(string)[Optimized] (/tmp/perf-10.map)\n"
         "\t            9000 [unknown] (/usr/lib/libc.so.6)\n\n"
         "worker 1 10/11 [001]     5.002500: sched:sched_switch: prev_comm=worker 1 prev_pid=11 prev_prio=120 "
         "prev_state=S ==> "
         "next_comm=swapper next_pid=0 next_prio=120\n"
         "\tffffffff81000010 schedule+0x1 ([kernel.kallsyms])\n"
         "\t            9000 [unknown] (/usr/lib/libc.so.6)\n\n"
         "             app 10/10 [000]     5.003000:    1000000 cpu-clock:            401000 main+0x1 (/opt/app)\n"
         "worker 1 10/11 [000]     5.006500:    1000000 cpu-clock: \n"
         "\t    7f0000002006 Lpkg/A;::f->Lpkg/B;::g (/tmp/perf-10.map)\n\n";
}

std::string folded_specimen() { return "main;parse;read_[k] 30\nmain;app!solve(int) 60.5\nmain 9.5\n"; }

std::string speedscope_specimen() {
  return R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"trace2speedscope 0.1.0",
"shared":{"frames":[{"name":"main","file":"app"},{"name":"work"}]},"profiles":[
{"type":"evented","name":"app (1) · Thread (2) · 3.00 ms cpu","unit":"milliseconds","startValue":0,"endValue":4,"events":[
{"type":"O","frame":0,"at":1},{"type":"O","frame":1,"at":1.5},{"type":"C","frame":1,"at":3},{"type":"C","frame":0,"at":4}]},
{"type":"sampled","name":"app (1) · io (3) · 3.00 ms cpu","unit":"milliseconds","startValue":0,"endValue":3,
"samples":[[0,1],[0]],"weights":[1,2]}]})";
}

std::string pdb_specimen() {
  return build_pdb(26,
                   {{0x1000, 0x100, "solve"}, {0x2000, 0, "?run@?$Engine@H@app@@QEAAXXZ"}, {0x2020, 0, "_after@4"}});
}

}  // namespace t2s::test
