#include "trace2speedscope/io/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <list>
#include <mutex>

#include "cleanup.hpp"
#include "posix.hpp"

#ifndef __GLIBC__
extern char** environ;
#endif

namespace t2s {
namespace {

struct SpawnSettings {
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};

  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const ChildProcess::Environment& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const auto& addition : additions) {
    const std::string prefix = addition.first + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    entries.push_back(prefix + addition.second);
  }
  return entries;
}

struct Pipe {
  File read_end;
  File write_end;
};

Pipe open_pipe(const std::string& name) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw posix::failure(name, "start");
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return {File(ends[0], name), File(ends[1], name)};
}

// Returns the end from which the bytes can be read. Bytes that do not fit are an error, since nobody reads them yet.
File pipe_holding(std::string_view bytes, const std::string& name) {
  Pipe pipe = open_pipe(name);
  ::fcntl(posix::descriptor(pipe.write_end), F_SETFL, O_NONBLOCK);
  pipe.write_end.write(bytes);
  return std::move(pipe.read_end);
}

Nanos nanos_of(const timeval& time) { return Nanos{time.tv_sec} * 1'000'000'000 + Nanos{time.tv_usec} * 1000; }

void spare_on_signal(std::int64_t pid) {
  std::list<posix::CapturedChild> node;
  const posix::CleanupLock cleanup;
  const auto found = std::find_if(cleanup->children.begin(), cleanup->children.end(),
                                  [pid](const posix::CapturedChild& child) { return child.pid == pid; });
  if (found != cleanup->children.end()) node.splice(node.end(), cleanup->children, found);
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command, Streams streams, const Environment& additions,
                           std::string_view input) {
  // Children start one at a time, or a child could inherit the pipe of another before it is marked close-on-exec.
  static std::mutex spawning;
  const std::lock_guard lock(spawning);
  SpawnSettings settings;
  sigset_t defaults;
  sigemptyset(&defaults);
  for (const int number : {SIGPIPE, SIGXFSZ, SIGINT, SIGTSTP, SIGTTOU}) sigaddset(&defaults, number);
  posix_spawnattr_setsigdefault(&settings.attributes, &defaults);

  const std::string& name = command.front();
  File child_input;
  File child_output;
  if (streams == Streams::captured) {
    Pipe pipe = open_pipe(name);
    output_ = std::move(pipe.read_end);
    control_ = File(::fcntl(posix::descriptor(output_), F_DUPFD_CLOEXEC, 0), name);
    errors_ = File::temporary();
    child_input = pipe_holding(input, name);
    child_output = std::move(pipe.write_end);
    posix_spawn_file_actions_adddup2(&settings.actions, posix::descriptor(child_input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&settings.actions, posix::descriptor(child_output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&settings.actions, posix::descriptor(errors_), STDERR_FILENO);
  }
  // In a session of its own a child gets no signals from the terminal, yet may read it, which a mere background
  // process group may not.
  own_group_ = streams == Streams::shared;
  const int flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | (own_group_ ? POSIX_SPAWN_SETSID : 0);
  posix_spawnattr_setflags(&settings.attributes, static_cast<short>(flags));

  std::vector<std::string> arguments = command;
  std::vector<std::string> environment = environment_with(additions);
  const std::vector<char*> argument_pointers = pointers_to(arguments);
  const std::vector<char*> environment_pointers = pointers_to(environment);
  std::list<posix::CapturedChild> node{{0, posix::descriptor(control_)}};
  int code = 0;
  {
    // No signal may come between the start of the child and its entry in the list.
    const posix::CleanupLock cleanup;
    posix_spawnattr_setsigmask(&settings.attributes, &cleanup.usual_mask());
    code = ::posix_spawnp(&node.front().pid, name.c_str(), &settings.actions, &settings.attributes,
                          argument_pointers.data(), environment_pointers.data());
    pid_ = node.front().pid;
    if (code == 0 && streams == Streams::captured) cleanup->children.splice(cleanup->children.end(), node);
  }
  if (code != 0) throw posix::failure(name, "start", code);
}

std::optional<int> ChildProcess::reap(bool block) {
  int status = 0;
  rusage usage{};
  const pid_t ended =
      posix::retry_interrupted([&] { return ::wait4(static_cast<pid_t>(pid_), &status, block ? 0 : WNOHANG, &usage); });
  if (ended == 0) return std::nullopt;
  if (ended > 0) cpu_time_ = nanos_of(usage.ru_utime) + nanos_of(usage.ru_stime);
  spare_on_signal(pid_);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void ChildProcess::end() {
  if (control_.is_open()) {
    posix::end_child({static_cast<pid_t>(pid_), posix::descriptor(control_)});
    spare_on_signal(pid_);
  } else {
    signal(Request::kill);
    wait();
  }
}

void ChildProcess::signal(Request request) {
  constexpr std::array<int, 3> numbers{SIGINT, SIGTERM, SIGKILL};
  if (!status()) ::kill(static_cast<pid_t>(own_group_ ? -pid_ : pid_), numbers[static_cast<std::size_t>(request)]);
}

std::vector<std::string> desktop_open_command(const std::string& path) {
#ifdef __APPLE__
  return {"open", absolute_path(path)};
#else
  return {"xdg-open", absolute_path(path)};
#endif
}

}  // namespace t2s
