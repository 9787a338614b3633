// The numbers are those of the kernel's include/uapi/linux/perf_event.h.
#include "perf_attributes.hpp"

#include <bit>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::record {
namespace {

struct EventCode {
  std::uint32_t type;
  std::uint64_t config;
};
constexpr EventCode cycles_event{0, 0};
constexpr EventCode clock_event{1, 0};
constexpr EventCode switch_event{1, 3};
constexpr EventCode dummy_event{1, 9};

namespace attribute_flag {
constexpr std::uint64_t disabled = 1U << 0, inherit = 1U << 1, exclude_kernel = 1U << 5, exclude_hypervisor = 1U << 6,
                        mmap = 1U << 8, comm = 1U << 9, frequency = 1U << 10, enable_on_exec = 1U << 12,
                        task = 1U << 13, mmap_data = 1U << 17, sample_id_all = 1U << 18,
                        exclude_kernel_call_chain = 1U << 21, exclude_user_call_chain = 1U << 22, mmap2 = 1U << 23,
                        comm_exec = 1U << 24, use_clock_id = 1U << 25, context_switch = 1U << 26, build_id = 1ULL << 34;
}  // namespace attribute_flag

namespace sample_field {
constexpr std::uint64_t ip = 1U << 0, tid = 1U << 1, time = 1U << 2, call_chain = 1U << 5, cpu = 1U << 7,
                        period = 1U << 8, user_registers = 1U << 12, user_stack = 1U << 13, identifier = 1U << 16;
}  // namespace sample_field

constexpr std::uint64_t read_lost_count = 1U << 4;
// Twice what perf copies, which is too little for many a C++ or Rust stack. Only the used part goes to the file.
constexpr std::uint32_t copied_stack_bytes = 16384;

struct Attributes {
  EventCode code;
  std::uint64_t period_or_frequency = 0;
  std::uint64_t sample_fields = 0;
  std::uint64_t read_format = 0;
  std::uint64_t flags = attribute_flag::use_clock_id;
  std::uint64_t user_registers = 0;

  // The size of Linux 4.1, which every perf since then reads.
  [[nodiscard]] std::string bytes() const {
    constexpr std::size_t size = 112;
    constexpr std::size_t unused_before_registers = 32;  // wakeups, breakpoints and branches
    ByteWriter out;
    out.u32(code.type).u32(size).u64(code.config).u64(period_or_frequency).u64(sample_fields).u64(read_format);
    out.u64(flags).bytes(std::string(unused_before_registers, '\0'));
    out.u64(user_registers).u32(user_registers == 0 ? 0 : copied_stack_bytes).u32(perf_clock_id);
    return out.bytes(std::string(size - out.str().size(), '\0')).str();
  }
};

// The general registers. On x86-64 the kernel refuses four of the segment registers.
std::uint64_t registers_to_copy(const std::string& architecture) {
  if (architecture == "x86_64") return 0xFF0FFF;
  if (architecture == "aarch64") return (1ULL << 33) - 1;
  throw Error(formatted("--call-graph dwarf works on x86-64 and AArch64, and this is {}; use fp", architecture));
}

std::string explain_perf_refusal(std::errc error, const LinuxMachine& machine) {
  constexpr std::string_view container_option = "`--cap-add PERFMON` (before Linux 5.8, `--cap-add SYS_ADMIN`)";
  if (is_denied(error) && machine.paranoia.value_or(0) > 2) {
    return formatted(
        "the kernel refuses perf events to this user, since kernel.perf_event_paranoid is {}. Run as root, or run "
        "`sudo sysctl kernel.perf_event_paranoid=1`; 2 is enough for samples without the kernel. In a container, set "
        "it on the host, and start the container with {}",
        machine.paranoia.value_or(0), container_option);
  }
  const std::string reason = std::make_error_code(error).message();
  if (is_denied(error)) {
    return formatted(
        "perf events are refused ({}), and not by kernel.perf_event_paranoid, so a container's seccomp profile or a "
        "security module forbids perf_event_open. Start the container with {}, or run as root outside it",
        reason, container_option);
  }
  if (error == std::errc::function_not_supported) {
    return formatted(
        "this kernel has no perf events, or a container hides them. Start the container with {}; sandboxes such as "
        "gVisor and WSL 1 have none",
        container_option);
  }
  return formatted("the kernel cannot open perf events: {}. Recording needs Linux 4.3 or later", reason);
}

Attributes first_choice(const LinuxMachine& machine, const Sampling& sampling, EventStart start) {
  Attributes wanted{sampling.prefers_cycles ? cycles_event : clock_event, sampling.frequency};
  wanted.sample_fields = sample_field::identifier | sample_field::ip | sample_field::tid | sample_field::time |
                         sample_field::cpu | sample_field::period | sample_field::call_chain;
  wanted.read_format = read_lost_count;
  wanted.flags |= attribute_flag::inherit | attribute_flag::sample_id_all | attribute_flag::frequency |
                  attribute_flag::mmap | attribute_flag::mmap2 | attribute_flag::build_id | attribute_flag::comm |
                  attribute_flag::comm_exec | attribute_flag::task;
  if (start == EventStart::at_exec) wanted.flags |= attribute_flag::disabled | attribute_flag::enable_on_exec;
  if (sampling.with_switches) wanted.flags |= attribute_flag::context_switch;
  if (sampling.copies_stacks) {
    wanted.sample_fields |= sample_field::user_registers | sample_field::user_stack;
    // perf finds the unwinding tables through the mappings of data.
    wanted.flags |= attribute_flag::exclude_user_call_chain | attribute_flag::mmap_data;
    wanted.user_registers = registers_to_copy(machine.architecture);
  }
  return wanted;
}

// Gives up the one thing that the error points to. Returns false if nothing is left to give up.
bool ask_for_less(Attributes& wanted, std::errc error) {
  const bool is_unknown = error == std::errc::invalid_argument;
  if (is_denied(error) && (wanted.flags & attribute_flag::exclude_kernel) == 0) {
    // Some kernels take a call chain for a request of their own frames unless it leaves them out expressly.
    wanted.flags |=
        attribute_flag::exclude_kernel | attribute_flag::exclude_kernel_call_chain | attribute_flag::exclude_hypervisor;
  } else if (is_unknown && wanted.read_format != 0) {
    wanted.read_format = 0;  // new in Linux 6.0
  } else if (is_unknown && (wanted.flags & attribute_flag::build_id) != 0) {
    wanted.flags &= ~attribute_flag::build_id;  // new in Linux 5.12
  } else if (wanted.code.type == cycles_event.type) {
    wanted.code = clock_event;
  } else {
    return false;
  }
  return true;
}

// A sample at every switch gives each wait its stack. The first event reports mappings and threads for both.
Attributes switch_samples(Attributes sampler) {
  sampler.code = switch_event;
  sampler.period_or_frequency = 1;
  sampler.flags &= attribute_flag::disabled | attribute_flag::enable_on_exec | attribute_flag::inherit |
                   attribute_flag::sample_id_all | attribute_flag::use_clock_id |
                   attribute_flag::exclude_user_call_chain;
  return sampler;
}

}  // namespace

EventPlan plan_events(PerfEvents& kernel, const LinuxMachine& machine, const Sampling& sampling, EventStart start) {
  if (sampling.frequency > machine.max_frequency.value_or(UINT32_MAX)) {
    throw Error(
        formatted("a frequency of {} Hz is more than kernel.perf_event_max_sample_rate, which is {}; give a "
                  "lower --frequency",
                  sampling.frequency, machine.max_frequency.value_or(0)));
  }
  Attributes sampler = first_choice(machine, sampling, start);
  for (std::errc error; (error = kernel.probe(sampler.bytes())) != std::errc{};) {
    if (!ask_for_less(sampler, error)) throw Error(explain_perf_refusal(error, machine));
  }

  Attributes owner{dummy_event};
  owner.flags |= attribute_flag::disabled | attribute_flag::exclude_kernel | attribute_flag::exclude_hypervisor;
  EventPlan plan{.events = {},
                 .buffer_owner = owner.bytes(),
                 .copied_registers = static_cast<std::size_t>(std::popcount(sampler.user_registers)),
                 .samples_kernel = (sampler.flags & attribute_flag::exclude_kernel) == 0,
                 .counts_cycles = sampler.code.type == cycles_event.type};
  plan.events.push_back(
      {formatted("{}{}", plan.counts_cycles ? "cycles" : "cpu-clock", plan.samples_kernel ? "" : ":u"),
       sampler.bytes()});
  // Threads are switched in the kernel, so without it this event would never fire.
  if (sampling.with_switches && plan.samples_kernel)
    plan.events.push_back({"context-switches", switch_samples(sampler).bytes()});
  return plan;
}

}  // namespace t2s::record
