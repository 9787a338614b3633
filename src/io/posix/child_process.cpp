#include "trace2speedscope/io/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>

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

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command, Streams streams, const Environment& additions) {
  // One at a time, or a child could inherit the pipe of another before it is marked close-on-exec.
  static std::mutex spawning;
  const std::lock_guard lock(spawning);
  SpawnSettings settings;
  sigset_t defaults;
  sigemptyset(&defaults);
  for (const int number : {SIGPIPE, SIGXFSZ, SIGINT, SIGTSTP, SIGTTOU}) sigaddset(&defaults, number);
  posix_spawnattr_setsigdefault(&settings.attributes, &defaults);

  File write_end;
  if (streams == Streams::captured) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) throw posix::failure(command.front(), "start");
    for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
    output_ = File(ends[0], command.front());
    write_end = File(ends[1], command.front());
    errors_ = File::temporary();
    posix_spawn_file_actions_addopen(&settings.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&settings.actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&settings.actions, posix::descriptor(errors_), STDERR_FILENO);
  }
  // In a session of its own a child gets no signals from the terminal, yet may read it, which a mere background
  // process group may not.
  const bool own_session = streams == Streams::shared;
  posix_spawnattr_setflags(&settings.attributes,
                           static_cast<short>(POSIX_SPAWN_SETSIGDEF | (own_session ? POSIX_SPAWN_SETSID : 0)));

  std::vector<std::string> arguments = command;
  std::vector<std::string> environment = environment_with(additions);
  pid_t pid = 0;
  const int code = ::posix_spawnp(&pid, command.front().c_str(), &settings.actions, &settings.attributes,
                                  pointers_to(arguments).data(), pointers_to(environment).data());
  if (code != 0) throw posix::failure(command.front(), "start", code);
  pid_ = pid;
  own_group_ = own_session;
}

std::optional<int> ChildProcess::reap(bool block) {
  int status = 0;
  const pid_t ended =
      posix::retry_interrupted([&] { return ::waitpid(static_cast<pid_t>(pid_), &status, block ? 0 : WNOHANG); });
  if (ended == 0) return std::nullopt;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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
