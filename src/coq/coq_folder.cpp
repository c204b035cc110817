#include "coq/coq_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <boost/algorithm/string/replace.hpp>
#include <deque>
#include <future>
#include <set>

#include "attest/numeric/errors.hpp"
#include "coq/coq_output.hpp"
#include "run/scan.hpp"
#include "run/time_limit.hpp"
#include "support/checksum.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace attest {
namespace {

namespace fs = std::filesystem;

constexpr int kProofFormatVersion = 1;
constexpr long kMostCoqBits = 3000;
/// Starting Coq and printing assumptions takes seconds, so a table's theorems share files.
constexpr std::size_t kMostGoalsInFile = 32;

/// The library's Makefile checks its examples. In a folder of results it checks those.
std::string as_written(std::string_view name, std::string_view text) {
  return name == "Makefile" ? boost::replace_all_copy(std::string(text), "examples", "results")
                            : std::string(text);
}

void write_library(const fs::path& folder) {
  for (const auto& [name, text] : coq_library_files()) {
    if (fs::exists(folder / name)) continue;
    make_folder((folder / name).parent_path());
    replace_file(folder / name, as_written(name, text));
  }
}

bool can_hold_library(const fs::path& folder) {
  return std::ranges::all_of(coq_library_files(), [&](const auto& file) {
    std::error_code unreadable;
    return !fs::exists(folder / file.first, unreadable) ||
           read_file(folder / file.first, 64) == as_written(file.first, file.second);
  });
}

/// Rocq 9 may come without coqc and coqdep. proofs/GNUmakefile chooses in the same way.
bool has_only_rocq() { return !has_program("coqc") && has_program("rocq"); }

std::vector<std::string> coq_command(std::vector<std::string> words) {
  if (has_only_rocq()) {
    words.insert(words.begin(), {"rocq", "compile"});
  } else {
    words.insert(words.begin(), "coqc");
  }
  return words;
}

/// Throws LimitError if time runs out.
ProgramOutput run_in_time(const std::vector<std::string>& words, const Options& options) {
  ProgramOutput run = run_other_program(words, "", {[&] { return past_deadline(options); }});
  if (run.timed_out) throw DeadlinePassed();
  return run;
}

/// Compiling the library takes minutes, so one copy serves every folder.
fs::path library_cache(const fs::path& otherwise, const Options& options) {
  std::string all = run_in_time(coq_command({"--version"}), options).out;
  for (const auto& file : coq_library_files()) all += file.second;
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "attest"}, {"HOME", ".cache/attest"}}) {
    const char* root = std::getenv(variable);
    if (root == nullptr || *root == '\0') continue;
    fs::path cache = fs::path(root) / below / ("coq-" + digest_of(all));
    std::error_code failed;
    fs::create_directories(cache, failed);
    if (!failed && can_hold_library(cache)) return cache;
  }
  return otherwise;
}

std::set<std::string> modules_of(std::span<const CoqGoal> goals) {
  std::set<std::string> modules;
  for (const CoqGoal& goal : goals) modules.insert(goal.module);
  return modules;
}

/// Returns its folder. Throws LimitError if time runs out.
fs::path compiled_library(const fs::path& otherwise, std::span<const CoqGoal> goals,
                          const Options& options) {
  fs::path folder = library_cache(otherwise, options);
  const FolderLock lock(folder, [&] { require_time_left(options); });
  write_library(folder);
  std::vector<std::string> words{"make", "-C", folder, fmt::format("-j{}", thread_count(options))};
  for (const std::string& module : modules_of(goals))
    words.push_back("Soundness/" + module + ".vo");
  const ProgramOutput made = run_in_time(words, options);
  if (!made.succeeded) fail_for_library(made, folder);
  return folder;
}

/// A large goal goes alone, so that its time limit costs no other.
std::vector<std::span<const CoqGoal>> batches_of(std::span<const CoqGoal> goals) {
  const std::size_t most = std::min(kMostGoalsInFile, (goals.size() + 1) / 2);
  std::vector<std::span<const CoqGoal>> batches;
  for (; !goals.empty(); goals = goals.subspan(batches.back().size())) {
    const auto next = goals.first(std::min(most, goals.size()));
    const auto small = std::ranges::find_if(next, &CoqGoal::is_large) - next.begin();
    batches.push_back(next.first(std::max<std::size_t>(1, static_cast<std::size_t>(small))));
  }
  return batches;
}

std::string file_text(std::span<const CoqGoal> goals) {
  std::string text = fmt::format("(* attest proof, format {} *)\n", kProofFormatVersion);
  for (const std::string& module : modules_of(goals)) {
    const std::string specification = module == "Model" ? "Task" : module;
    text += fmt::format("From Attest Require Import Spec.{}.\nFrom Attest Require Soundness.{}.\n",
                        module.starts_with("Match") ? "Matching" : specification, module);
  }
  text += "Open Scope Q_scope.\n\n";
  std::vector<std::string> names;
  for (const CoqGoal& goal : goals) {
    text +=
        fmt::format("{}{}\nProof.\n  {}.\nQed.\n\n", goal.definitions, goal.theorem(),
                    boost::replace_all_copy(goal.proof, "BITS", std::to_string(goal.working_bits)));
    names.push_back("(conj " + goal.name);
  }
  return text + fmt::format("Definition all_theorems := {} I{}.\nPrint Assumptions all_theorems.\n",
                            fmt::join(names, "\n  "), std::string(names.size(), ')'));
}

}  // namespace

CoqFolder::CoqFolder(fs::path path) : path_(std::move(path)) {
  if (!has_only_rocq()) require_program("coqc", "coq libcoq-interval libcoq-flocq");
  require_program("make", "make");
  if (path_.empty()) throw InputError("the folder for proofs has no name; give one");
  if (!can_hold_library(path_)) {
    throw InputError(fmt::format(
        "'{}' holds other files with the names of the Coq library's, perhaps from another "
        "release; give a new folder",
        path_.string()));
  }
  make_folder(path_ / "results");
  write_library(path_);
  path_ = fs::absolute(path_);
}

std::vector<CoqVerdict> CoqFolder::check(std::span<const CoqGoal> goals, const Options& options,
                                         const CoqLimits& limits) const {
  if (goals.empty()) return {};
  fs::path library;
  try {
    library = compiled_library(path_, goals, options);
  } catch (const LimitError& limit) {
    return std::vector(goals.size(), CoqVerdict{{}, limit.what()});
  }
  std::atomic<bool> has_failed = false;
  Options shared = options;
  shared.interrupted = [&] { return has_failed || past_deadline(options); };
  std::vector<CoqVerdict> verdicts;
  std::deque<std::future<std::vector<CoqVerdict>>> running;
  const auto collect = [&] {
    std::ranges::move(wait_for(running.front(), options), std::back_inserter(verdicts));
    running.pop_front();
  };
  try {
    for (const std::span<const CoqGoal> batch : batches_of(goals)) {
      if (running.size() == thread_count(options)) collect();
      running.push_back(std::async(std::launch::async, [&, batch] {
        return check_together(batch, library, shared, limits);
      }));
    }
    while (!running.empty()) collect();
  } catch (...) {
    has_failed = true;  // or else leaving would wait for every run
    throw;
  }
  return verdicts;
}

std::vector<CoqVerdict> CoqFolder::check_together(std::span<const CoqGoal> goals,
                                                  const fs::path& library, const Options& options,
                                                  const CoqLimits& limits) const {
  const std::string text = file_text(goals);
  // Two models that are spelt out may share a title, and neither proof may replace the other.
  const std::string spelt =
      goals[0].definitions.empty() ? "" : "_" + digest_of(goals[0].definitions);
  const std::string name =
      (goals.size() == 1 ? goals[0].name + spelt : "table_" + digest_of(text)) + ".v";
  const TemporaryFolder trial;
  replace_file(trial.path() / name, text);
  const auto own_deadline = std::chrono::steady_clock::now() + limits.time;
  const auto is_out_of_time = [&] {
    return past_deadline(options) || std::chrono::steady_clock::now() > own_deadline;
  };
  const ProgramOutput run = run_other_program(
      coq_command({"-q", "-noglob", "-Q", library, "Attest", trial.path() / name}), "",
      {is_out_of_time, limits.memory_gibibytes << 30U});
  if (run.succeeded) {
    if (const auto extra = unexpected_assumption(run.out)) {
      return std::vector(
          goals.size(),
          CoqVerdict{{}, "the proof rests on an assumption that is not allowed: " + *extra, true});
    }
    replace_file(path_ / "results" / name, text);
    return std::vector(goals.size(), CoqVerdict{path_ / "results" / name, {}});
  }
  if (past_deadline(options)) return std::vector(goals.size(), CoqVerdict{{}, kTimeLimitMessage});
  const CoqFailure failure = failure_of_proof(run, limits, library);
  if (goals.size() == 1) {
    // A near tie needs finer intervals. They are slow, so they are not the first try.
    CoqGoal finer = goals[0];
    finer.working_bits *= 8;
    const bool may_help =
        failure.kind == CoqFailure::Kind::test_failed && finer.working_bits <= kMostCoqBits;
    if (may_help) return check_together({&finer, 1}, library, options, limits);
    return {{{}, failure.problem, failure.kind != CoqFailure::Kind::stopped}};
  }
  std::vector<CoqVerdict> verdicts =
      check_together(goals.first(goals.size() / 2), library, options, limits);
  std::ranges::move(check_together(goals.subspan(goals.size() / 2), library, options, limits),
                    std::back_inserter(verdicts));
  return verdicts;
}

}  // namespace attest
