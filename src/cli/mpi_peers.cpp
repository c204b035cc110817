#include "cli/mpi_peers.hpp"

#include <cstdlib>
#include <numeric>

#include "attest/numeric/errors.hpp"

#ifdef ATTEST_HAS_MPI
#include <mpi.h>
#endif

namespace attest {
namespace {

#ifdef ATTEST_HAS_MPI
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
  ~MpiPeers() override { MPI_Finalize(); }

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
  int rank_ = 0;
  int size_ = 1;
};
#endif

}  // namespace

std::unique_ptr<Peers> join_launched_peers() {
  // Starting MPI takes a good part of a second, so a lone process does without it.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (std::ranges::none_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_SIZE"}, is_set))
    return nullptr;
#ifdef ATTEST_HAS_MPI
  return std::make_unique<MpiPeers>();
#else
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (!is_set(name) || std::getenv(name) == std::string_view("1")) continue;
    throw InputError(
        "this attest was built without MPI; install libopenmpi-dev and build it again");
  }
  return nullptr;
#endif
}

}  // namespace attest
