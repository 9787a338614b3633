#include "stack_reports.hpp"

#include "trace2speedscope/base/format.hpp"

namespace t2s::test {

std::string xctrace_table(const std::string& rows, const std::string& schema) {
  return formatted(
      "<?xml version=\"1.0\"?>\n<trace-query-result>\n<node><schema name=\"{}\"/>{}</node></trace-query-result>\n",
      schema, rows);
}

std::string xctrace_specimen() {
  return xctrace_table(R"x(<row><sample-time id="1">5000000</sample-time>
<thread id="2" fmt="Main Thread  0x4d (shop, pid: 12)"><tid id="3">77</tid>
<process id="4" fmt="shop (12)"><pid id="5">12</pid></process></thread><process ref="4"/><core id="6">3</core>
<thread-state id="7">Running</thread-state><weight id="8">1000000</weight><backtrace id="9">
<frame id="10" name="Cart::add(Item const&amp;)"><binary id="11" name="shop" path="/opt/shop"/>
<source line="7"><path id="12">/src/cart.cpp</path></source></frame>
<frame id="13" name="main"><binary ref="11"/><source line="20"><path ref="12"/></source></frame></backtrace></row>
<row><sample-time id="14">6000000</sample-time><thread ref="2"/><core ref="6"/><weight ref="8"/><backtrace ref="9"/></row>
<row><sample-time id="15">7000000</sample-time><thread ref="2"/><core id="16">1</core><weight id="17">500000</weight>
<tagged-backtrace id="18"><backtrace id="19"><frame id="20" name="0x18d3df0f1">
<binary id="21" name="Foundation" path="/System/Library/Foundation"/></frame><frame ref="13"/></backtrace>
</tagged-backtrace></row>
<row><sample-time ref="15"/><thread id="22" fmt="0x4e (shop, pid: 12)"><tid id="23">78</tid><process ref="4"/></thread>
<core ref="6"/><weight ref="8"/><sentinel/></row>
)x");
}

std::string macos_sample_specimen() {
  return R"(Analysis of sampling shop (pid 12) every 10 milliseconds
Date/Time:       2026-03-01 10:00:00.347 -0600
----

Call graph:
    9 Thread_77   DispatchQueue_1: com.apple.main-thread  (serial)
    + 9 main  (in shop) + 41  [0x1049]  main.c:20
    +   5 -[Cart add:]  (in shop) + 10,20,...  [0x1100,0x1110,...]  Cart.m:7
    +   ! 2 ???  (in AppKit)  load address 0x7000 + 0x1f0  [0x71f0]
    +   1 -[Cart add:]  (in shop) + 30  [0x1120]  Cart.m:9
    +   1 ???  (in <unknown binary>)  [0x99]
    9 Thread_78: Mail sender
      8 _$LT$shop..Mail$GT$::send::h0123456789abcdef (.llvm.12)  (in shop) + 4  [0x1204]

Total number in stack (recursive counted multiple, when >=5):
        6       -[Cart add:]  (in shop) + 10  [0x1100]

Binary Images:
       0x1000 -        0x1fff +shop (0) <0102> /opt/shop
       0x7000 -        0x7fff  com.apple.AppKit (6.9) <0304> /System/Library/Frameworks/AppKit.framework/AppKit
)";
}

std::string dtrace_specimen() {
  return R"(dtrace: description 'profile-997 ' matched 2 probes
CPU     ID                    FUNCTION:NAME
  0  64091                        :tick-60s

  cron                                                     40

                2
  shop                                                     12
              zfs`zfs_read+0x2a
              unix`sys_syscall+0x17a

              libc.so.1`__read+0x15
              shop`main+0x9
                3
  shop                                                     12
              shop`Cart::operator+(int)+0x4
              0x7f10
              shop`main+0x1c
                5
)";
}

std::string bpftrace_specimen() {
  return R"(Attaching 3 probes...
^C

@bytes[
    malloc+0
    main+20
]: 4096
@cpu[, , 12, shop]: 1
@cpu[
    vfs_read+142
    entry_SYSCALL_64_after_hwframe+118
,
    read+16
    main+9
, 12, shop]: 3
@cpu[,
    0x7f10
    main+28
, 40, Web Content]: 5

@start[12]: 99123
)";
}

std::string bcc_specimen() {
  return R"(Sampling at 100 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.
^C
    vfs_read
    --
    read
    main
    -                shop (12)
        3

    [unknown]
    b'main'
    -                Web Content (40)
        5

    -                shop (12)
        1
)";
}

std::string perfview_specimen() {
  return R"(<?xml version="1.0" encoding="utf-8"?>
<StackWindow>
 <StackSource>
  <Frames Count="7">
   <Frame ID="0">ROOT</Frame>
   <Frame ID="1">BROKEN</Frame>
   <Frame ID="2">Process64 shop (12) Args: --token=secret</Frame>
   <Frame ID="3">Thread (77) CPU=4ms (Startup Thread)</Frame>
   <Frame ID="4">C:\Program Files (x86)\Shop\shop!Shop.Program.Main(class System.String[])</Frame>
   <Frame ID="5" OptimizationTier="QuickJitted">shop!Shop.Cart`1&lt;int&gt;.Add()</Frame>
   <Frame ID="6">C:\Windows\System32\ntdll!?</Frame>
  </Frames>
  <Stacks Count="6">
   <Stack ID="0" CallerID="5" FrameID="4" />
   <Stack ID="1" CallerID="0" FrameID="5" />
   <Stack ID="2" CallerID="5" FrameID="1" />
   <Stack ID="3" CallerID="2" FrameID="6" />
   <Stack ID="4" CallerID="-1" FrameID="2" />
   <Stack ID="5" CallerID="4" FrameID="3" />
  </Stacks>
  <Samples Count="3">
   <Sample ID="0" Time="10.000" StackID="1" />
   <Sample ID="1" Time="11.000" StackID="1" Metric="2.500" Count="2" />
   <Sample ID="2" Time="14.000" StackID="3" Metric="0.500" />
  </Samples>
 </StackSource>
</StackWindow>
)";
}

std::string perfview_text_stacks_specimen() {
  return R"(<StackSource><Samples>
 <Sample Time="10">
  shop![QuickJitted]Shop.Cart`1&lt;int&gt;.Add()
  shop!Shop.Program.Main(class System.String[])
  Thread (77) CPU=4ms (Startup Thread)
  Process64 shop (12)
 </Sample>
 <Sample Time="11" Metric="2.5" Count="2"><![CDATA[shop!Shop.Cart`1<int>.Add()
  shop!Shop.Program.Main(class System.String[])
  Thread (77) CPU=4ms (Startup Thread)
  Process64 shop (12)]]></Sample>
 <Sample Time="14" Metric="0.5">ntdll!?
  BROKEN
  Thread (77) CPU=4ms (Startup Thread)
  Process64 shop (12)</Sample>
</Samples></StackSource>
)";
}

std::string perfview_json_specimen() {
  return R"j({"StackSource": {"Samples": [
 {"Time": "10", "Stack": ["shop!Shop.Cart`1<int>.Add()", "shop!Shop.Program.Main(class System.String[])",
                          "Thread (77) CPU=4ms (Startup Thread)", "Process64 shop (12)"]},
 {"Stack": ["shop!Shop.Cart`1<int>.Add()", "shop!Shop.Program.Main(class System.String[])",
            "Thread (77) CPU=4ms (Startup Thread)", "Process64 shop (12)"], "Time": 11, "Metric": "2.5", "Count": 2},
 {"Time": 1.4e1, "Metric": 0.5,
  "Stack": ["ntdll!?", "BROKEN", "Thread (77) CPU=4ms (Startup Thread)", "Process64 shop (12)"]}
]}}
)j";
}

}  // namespace t2s::test
