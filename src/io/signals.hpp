// What has to happen when a signal or Ctrl+C ends the program: children end, unfinished files go, and the user is told
// of what stays. Each system implements this, together with SignalNotice and InterruptCatcher, in its own way.
#pragma once

#include <string>

namespace t2s {

void handle_signals();

void remove_on_signal(const std::string& path);
void keep_on_signal(const std::string& path);

}  // namespace t2s
