#include "support/process.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "attest/numeric/errors.hpp"
#include "support/files.hpp"
#include "support/spawn.hpp"
#include "support/spelling.hpp"

namespace attest {
namespace {

/// SIGTERM comes this long before SIGKILL, so that make can remove half-made files.
constexpr std::chrono::seconds kTimeToTidyUp{2};

bool is_limited_below(int resource, std::size_t bytes) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur < bytes;
}

/// The child's status, or nothing if `gives_up` says so first.
std::optional<int> status_unless(pid_t child, const std::function<bool()>& gives_up) {
  int status = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (gives_up && gives_up()) return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return status;
}

void end_group(pid_t group, pid_t child) {
  kill(-group, SIGTERM);
  const auto last = std::chrono::steady_clock::now() + kTimeToTidyUp;
  if (status_unless(child, [&] { return std::chrono::steady_clock::now() > last; })) return;
  kill(child, SIGKILL);  // the sentry sees to the rest
  wait_for_child(child);
}

}  // namespace

bool has_program(const std::string& program) {
  const char* search_path = std::getenv("PATH");
  return std::ranges::any_of(split_trimmed(search_path != nullptr ? search_path : "", ":"),
                             [&](const std::string& folder) {
                               return access((std::filesystem::path(folder) / program).c_str(),
                                             X_OK) == 0;
                             });
}

void require_program(const std::string& program, const std::string& package) {
  if (has_program(program)) return;
  throw InputError(fmt::format("the program {} is missing; install it with: apt-get install {}",
                               program, package));
}

bool inherits_less_memory(std::size_t bytes) {
  return is_limited_below(RLIMIT_DATA, bytes) || is_limited_below(RLIMIT_AS, bytes);
}

ProgramOutput run_other_program(const std::vector<std::string>& words, const std::string& input,
                                const ProgramLimits& limits) {
  const std::array streams{scratch_file(input), scratch_file(""), scratch_file("")};
  std::string script = R"(exec "$@")";
  if (limits.memory_bytes && !is_limited_below(RLIMIT_DATA, *limits.memory_bytes)) {
    script = fmt::format("ulimit -d {}; {}", *limits.memory_bytes >> 10U, script);
  }
  const Sentry sentry(fmt::format("kill -TERM 0; sleep {}; kill -KILL 0", kTimeToTidyUp.count()));
  const pid_t group = sentry.shell().id;
  const std::array descriptors{fileno(streams[0].get()), fileno(streams[1].get()),
                               fileno(streams[2].get())};
  const Spawned child =
      group == 0 ? sentry.shell() : spawn_shell(script, words, descriptors, group);
  if (child.id == 0) {
    throw InputError(fmt::format("cannot start {}: {}", words[0],
                                 std::generic_category().message(child.failure)));
  }
  const std::optional<int> ended = status_unless(child.id, limits.is_out_of_time);
  if (!ended) {
    end_group(group, child.id);
    return {false, "", "", true};
  }
  const int status = *ended;
  if (status == -1) {
    throw InputError(fmt::format(
        "cannot learn how {} ended; the calling program must not ignore or handle SIGCHLD",
        words[0]));
  }
  return {status == 0, read_back(streams[1].get()), read_back(streams[2].get()), false,
          WIFSIGNALED(status) ? std::optional(WTERMSIG(status)) : std::nullopt};
}

}  // namespace attest
