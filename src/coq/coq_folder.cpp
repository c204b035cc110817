#include "coq/coq_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <deque>
#include <future>
#include <set>
#include <sstream>

#include "attest/numeric/errors.hpp"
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

/// Compiling the library takes minutes, so one copy serves every folder.
fs::path library_cache(const fs::path& otherwise) {
  std::string all = run_other_program({"coqc", "--version"}).out;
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

/// Returns false if time ran out.
bool compile_library(const fs::path& folder, std::span<const CoqGoal> goals, std::size_t threads,
                     const Options& options) {
  const FolderLock lock(folder);
  write_library(folder);
  std::vector<std::string> words{"make", "-C", folder, fmt::format("-j{}", threads)};
  for (const std::string& module : modules_of(goals))
    words.push_back("Soundness/" + module + ".vo");
  const ProgramOutput made = run_other_program(words, "", {[&] { return past_deadline(options); }});
  if (made.succeeded || past_deadline(options)) return made.succeeded;
  throw InputError(
      fmt::format("the Coq library does not compile in '{}'; it needs the packages coq, "
                  "libcoq-interval and libcoq-flocq: {:.300}",
                  folder.string(), made.errors));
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

CoqVerdict why_not_accepted(const ProgramOutput& run, const CoqLimits& limits) {
  if (run.timed_out)
    return {{},
            "Coq reached the time limit; raise --coq-timeout or --timeout, or use smaller sizes"};
  if (run.errors.find("Error") == std::string::npos ||
      run.errors.find("memory") != std::string::npos) {
    return {{},
            fmt::format("Coq stopped, probably at the limit of {} GiB; raise --coq-memory",
                        limits.memory_gibibytes)};
  }
  return {
      {},
      fmt::format("Coq rejected the proof: {:.300}",
                  boost::replace_all_copy(run.errors.substr(run.errors.find("Error")), "\n", " ")),
      true};
}

}  // namespace

std::optional<std::string> unexpected_assumption(const std::string& printed) {
  // The standard library's real numbers and classical logic, and its machine integers.
  static const std::set<std::string> kAllowed{
      "ClassicalDedekindReals.sig_not_dec", "ClassicalDedekindReals.sig_forall_dec",
      "FunctionalExtensionality.functional_extensionality_dep", "Classical_Prop.classic"};
  std::istringstream lines(printed);
  std::string line;
  std::getline(lines, line);
  if (line != "Axioms:" && line != "Closed under the global context")
    return "no list of assumptions";
  while (std::getline(lines, line)) {
    const std::string name = line.substr(0, line.find(' '));
    if (!name.empty() && !kAllowed.contains(name) && !name.starts_with("PrimInt63.") &&
        !name.starts_with("Uint63.")) {
      return name;
    }
  }
  return {};
}

CoqFolder::CoqFolder(fs::path path) : path_(std::move(path)) {
  require_program("coqc", "coq libcoq-interval libcoq-flocq");
  require_program("make", "make");
  if (path_.empty() || !can_hold_library(path_)) {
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
  const std::size_t threads = thread_count(options);
  const fs::path library = library_cache(path_);
  if (!compile_library(library, goals, threads, options)) {
    return std::vector(goals.size(), CoqVerdict{{}, kTimeLimitMessage});
  }
  std::vector<CoqVerdict> verdicts;
  std::deque<std::future<std::vector<CoqVerdict>>> running;
  const auto collect = [&] {
    // Python learns of Ctrl-C only when this thread asks.
    while (running.front().wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      past_deadline(options);
    }
    std::ranges::move(running.front().get(), std::back_inserter(verdicts));
    running.pop_front();
  };
  for (const std::span<const CoqGoal> batch : batches_of(goals)) {
    if (running.size() == threads) collect();
    running.push_back(std::async(std::launch::async, [&, batch] {
      return check_together(batch, library, options, limits);
    }));
  }
  while (!running.empty()) collect();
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
  const ProgramOutput run =
      run_other_program({"coqc", "-q", "-noglob", "-Q", library, "Attest", trial.path() / name}, "",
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
  if (goals.size() == 1) {
    // A near tie needs finer intervals. They are slow, so they are not the first try.
    CoqGoal finer = goals[0];
    finer.working_bits *= 8;
    const bool may_help =
        run.errors.find("eq_refl") != std::string::npos && finer.working_bits <= kMostCoqBits;
    if (may_help) return check_together({&finer, 1}, library, options, limits);
    return {why_not_accepted(run, limits)};
  }
  std::vector<CoqVerdict> verdicts =
      check_together(goals.first(goals.size() / 2), library, options, limits);
  std::ranges::move(check_together(goals.subspan(goals.size() / 2), library, options, limits),
                    std::back_inserter(verdicts));
  return verdicts;
}

}  // namespace attest
