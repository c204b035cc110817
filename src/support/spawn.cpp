#include "support/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())  // a shared library there cannot name it
#endif

namespace attest {

Spawned spawn_shell(const std::string& script, const std::vector<std::string>& arguments,
                    const std::array<int, 3>& streams, pid_t group) {
  std::vector<std::string> words{"sh", "-c", script, "sh"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const int stream : streams) {
    if (stream < 0) {
      posix_spawn_file_actions_addopen(&actions, target++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, stream, target++);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setpgroup(&attributes, group);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure =
      posix_spawn(&child, "/bin/sh", &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return {failure == 0 ? child : 0, failure};
}

Sentry::Sentry(const std::string& command, const std::vector<std::string>& arguments) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) {
    shell_.failure = errno;
    return;
  }
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  lifeline_ = ends[1];
  shell_ =
      spawn_shell("trap '' HUP INT TERM; read -r _; " + command, arguments, {ends[0], -1, -1}, 0);
  close(ends[0]);
}

Sentry::~Sentry() {
  if (shell_.id != 0) {
    kill(-shell_.id, SIGKILL);
    wait_for_child(shell_.id);
  }
  if (lifeline_ >= 0) close(lifeline_);
}

int wait_for_child(pid_t child) {
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace attest
