// Runs long scans in slices of about a second, so that they can be saved and shared among
// processes.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>

#include "run/scan.hpp"

namespace attest {

/// The first `done` cases of a scan gave this tally.
struct Progress {
  std::uint64_t done = 0;
  Tally tally;
};

/// By the subject's title and the scan's name.
using ProgressByScan = std::map<std::string, Progress>;

/// The whole command must end: its progress cannot be saved, or another process has failed.
class RunAborted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Processes that run the same command in step.
class Peers {
 public:
  Peers() = default;
  Peers(const Peers&) = delete;
  Peers(Peers&&) = delete;
  Peers& operator=(const Peers&) = delete;
  Peers& operator=(Peers&&) = delete;
  virtual ~Peers() = default;

  /// Rank 0 alone prints and writes files.
  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  /// Every process's message, by rank. It returns once all have called it.
  virtual std::vector<std::string> exchange(const std::string& message) { return {message}; }
};

class Ledger {
 public:
  using Saver = std::function<void(const ProgressByScan&)>;

  explicit Ledger(Peers& peers) : peers_(&peers) {}

  /// Checks that all processes have the same `job`, and gives them rank 0's progress. Without
  /// `save`, which may throw RunAborted, progress is not kept.
  void begin(const std::string& job, const ProgressByScan& saved, Saver save);
  [[nodiscard]] bool is_leader() const { return peers_->rank() == 0; }

  /// As run_scan(), with the same result on every process.
  ScanResult run(const std::string& subject, const Scan& scan, const Options& options);

  void save();
  /// Each process must call it last, with the cause if it has failed. The first call waits for the
  /// others, and throws RunAborted if only they have failed.
  void leave(const std::string& failure);

 private:
  /// Empty if the others have stopped, or are at another step.
  std::vector<nlohmann::json> exchange(const std::string& step, nlohmann::json message);
  void note(const std::string& key, const Progress& progress);

  Peers* peers_;
  ProgressByScan progress_;
  Saver save_;
  std::chrono::steady_clock::time_point next_save_;
  bool is_out_of_step_ = false;
};

/// Options::ledger. All scans under it must be about one subject, or one family of them.
struct LedgerEntry {
  Ledger* ledger;
  std::string subject;
};

}  // namespace attest
