#include "support/process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "attest/numeric/errors.hpp"
#include "support/files.hpp"
#include "support/spelling.hpp"

namespace attest {

void require_program(const std::string& program, const std::string& package) {
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : split_trimmed(search_path != nullptr ? search_path : "", ":")) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return;
  }
  throw InputError(fmt::format("the program {} is missing; install it with: apt-get install {}",
                               program, package));
}

ProgramOutput run_other_program(const std::vector<std::string>& words, const std::string& input,
                                const ProgramLimits& limits) {
  const std::array streams{scratch_file(input), scratch_file(""), scratch_file("")};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[stream].get()),
                                     static_cast<int>(stream));
  }
  std::vector<std::string> owned = words;
  std::vector<char*> arguments;
  arguments.reserve(owned.size() + 1);
  for (std::string& word : owned) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int cause =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) return {false, "", std::generic_category().message(cause)};
  if (limits.memory_bytes) {
    const rlimit memory{*limits.memory_bytes, *limits.memory_bytes};
    prlimit(child, RLIMIT_AS, &memory, nullptr);
  }
  int status = -1;
  bool timed_out = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    timed_out = limits.is_out_of_time && limits.is_out_of_time();
    if (timed_out) kill(child, SIGTERM);  // make passes it on, and removes half-made files
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return {status == 0, read_back(streams[1].get()), read_back(streams[2].get()), timed_out};
}

}  // namespace attest
