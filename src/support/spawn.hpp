// Starts processes, and has them tidied up after attest however it ends.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

namespace attest {

struct Spawned {
  pid_t id = 0;
  /// An errno, if `id` is 0.
  int failure = 0;
};

/// Starts `sh -c script` with these arguments and standard streams, where -1 is /dev/null. It joins
/// the process group, or leads a new one if that is 0. It inherits no ignored or blocked signal.
Spawned spawn_shell(const std::string& script, const std::vector<std::string>& arguments,
                    const std::array<int, 3>& streams, pid_t group);

/// Runs a shell command if this process dies while the Sentry lives. It is a shell that waits for
/// a pipe to close, so it serves for SIGKILL too, and takes no signal handler from a host program.
class Sentry {
 public:
  explicit Sentry(const std::string& command, const std::vector<std::string>& arguments = {});
  Sentry(const Sentry&) = delete;
  Sentry(Sentry&&) = delete;
  Sentry& operator=(const Sentry&) = delete;
  Sentry& operator=(Sentry&&) = delete;
  /// Kills the shell, and all that have joined its group.
  ~Sentry();

  /// It leads a process group, which keeps it from the terminal's Ctrl-C.
  [[nodiscard]] const Spawned& shell() const { return shell_; }

 private:
  Spawned shell_;
  int lifeline_ = -1;
};

/// Waits for a child to end, and gives its status, or -1 if that is lost.
int wait_for_child(pid_t child);

}  // namespace attest
