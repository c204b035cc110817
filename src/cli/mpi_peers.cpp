#include "cli/mpi_peers.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <numeric>

#include "attest/numeric/errors.hpp"
#include "support/spawn.hpp"

#ifdef ATTEST_HAS_MPI
#include <mpi.h>
#endif

namespace attest {
namespace {

#ifdef ATTEST_HAS_MPI
/// MPI leaves a process that it cannot serve by _exit(1), and 1 means refuted. So only a child
/// returns from here, and its parent passes on a 1 only if the child has set the flag.
bool* continue_in_child() {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = page == MAP_FAILED ? -1 : fork();
  if (child < 0)
    throw InputError("cannot start a process: " + std::generic_category().message(errno));
  auto* has_finished = static_cast<bool*>(page);
  if (child == 0) return has_finished;
  const int status = [&] {
    const Sentry sentry(R"(kill -KILL "$1")", {std::to_string(child)});
    return wait_for_child(child);
  }();
  if (WIFSIGNALED(status)) _exit(128 + WTERMSIG(status));
  if (*has_finished || WEXITSTATUS(status) != 1) _exit(WEXITSTATUS(status));
  throw InputError(
      "MPI failed, as it says above; it starts only once in a launch, so give each attest command "
      "its own mpirun or srun");
}

/// MPI ends every process if one dies or a call fails, so no result is printed then.
class MpiPeers final : public Peers {
 public:
  MpiPeers() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiPeers(const MpiPeers&) = delete;
  MpiPeers(MpiPeers&&) = delete;
  MpiPeers& operator=(const MpiPeers&) = delete;
  MpiPeers& operator=(MpiPeers&&) = delete;
  ~MpiPeers() override {
    MPI_Finalize();
    *has_finished_ = true;
  }

  [[nodiscard]] bool is_alone() const { return size_ == 1; }

  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }

  std::vector<std::string> exchange(const std::string& message) override {
    const int own_size = static_cast<int>(message.size());
    std::vector<int> sizes(static_cast<std::size_t>(size_));
    MPI_Allgather(&own_size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(sizes.size() + 1);
    std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
    std::string joined(static_cast<std::size_t>(starts.back()), '\0');
    MPI_Allgatherv(message.data(), own_size, MPI_CHAR, joined.data(), sizes.data(), starts.data(),
                   MPI_CHAR, MPI_COMM_WORLD);
    std::vector<std::string> messages;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      messages.emplace_back(joined.begin() + starts[k], joined.begin() + starts[k + 1]);
    }
    return messages;
  }

 private:
  bool* has_finished_ = continue_in_child();
  int rank_ = 0;
  int size_ = 1;
};
#endif

}  // namespace

std::unique_ptr<Peers> join_launched_peers() {
  const auto variable = [](const char* name) -> std::string {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  std::string processes = variable("OMPI_COMM_WORLD_SIZE");
  if (processes.empty()) processes = variable("PMI_SIZE");
  // Starting MPI takes a good part of a second, so a lone process does without it.
  if (processes == "1") return nullptr;
  const bool offers_mpi = !processes.empty() || !variable("PMIX_RANK").empty();
  if (processes.empty()) processes = variable("SLURM_STEP_NUM_TASKS");
  const bool is_among_several = !processes.empty() && processes != "1";
  if (!offers_mpi) {
    // It is no error, since each task may have been given a job of its own.
    if (is_among_several) {
      std::cerr << "attest: srun offers no MPI here, so this task does the whole job alone; to "
                   "share one job, use srun --mpi=pmix\n";
    }
    return nullptr;
  }
#ifdef ATTEST_HAS_MPI
  auto peers = std::make_unique<MpiPeers>();
  if (is_among_several && peers->is_alone()) {
    throw InputError("the launcher started " + processes +
                     " processes, but MPI sees only this one; use the mpirun of the MPI that "
                     "attest was built with, or srun --mpi=pmix");
  }
  return peers;
#else
  if (!is_among_several) return nullptr;
  throw InputError("this attest was built without MPI; install libopenmpi-dev and build it again");
#endif
}

}  // namespace attest
