#include "coq/coq_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <sstream>

#include "attest/numeric/errors.hpp"

namespace attest {
namespace {

/// The standard library's real numbers and classical logic, and its machine integers.
constexpr auto kAllowedAssumptions = std::to_array<std::string_view>({
    "Reals.ClassicalDedekindReals.sig_not_dec", "Reals.ClassicalDedekindReals.sig_forall_dec",
    "Logic.FunctionalExtensionality.functional_extensionality_dep", "Logic.Classical_Prop.classic",
    "Numbers.Cyclic.Int63.PrimInt63.*", "Numbers.Cyclic.Int63.Uint63.*",
    "Numbers.Cyclic.Int63.Uint63Axioms.*",  // since Rocq 9
});

/// Coq prints as much of a path as makes it unique. A name with no module is the proof's own.
bool is_allowed_assumption(const std::string& name) {
  const std::size_t last_dot = name.rfind('.');
  if (last_dot == std::string::npos) return false;
  for (const char* root : {"Coq", "Stdlib", "Corelib"}) {
    for (const std::string_view allowed : kAllowedAssumptions) {
      const std::string path = fmt::format(".{}.{}", root, allowed);
      if (path.ends_with("." + name) || path.ends_with("." + name.substr(0, last_dot) + ".*"))
        return true;
    }
  }
  return false;
}

/// The first error, on one line. Before it come warnings and the file's name, which may hold any
/// word. Empty if there is none.
std::string first_coq_error(const std::string& errors) {
  const std::string lines = "\n" + errors;
  const std::size_t start = std::min(lines.find("\nError:"), lines.find("\nFatal error:"));
  if (start == std::string::npos) return "";
  std::istringstream words(lines.substr(start));
  std::string error;
  for (std::string word; words >> word;) error += (error.empty() ? "" : " ") + word;
  return error;
}

/// Only the opening counts, since the rest may quote a theorem.
bool error_opens_with(std::string_view error, std::initializer_list<std::string_view> causes) {
  for (const std::string_view lead : {"Error: ", "Fatal error: ", "exception "}) {
    if (error.starts_with(lead)) error.remove_prefix(lead.size());
  }
  return std::ranges::any_of(causes,
                             [&](std::string_view cause) { return error.starts_with(cause); });
}

bool lacks_memory(std::string_view error) {
  return error_opens_with(error,
                          {"Out of memory", "out of memory", "Out_of_memory", "not enough memory",
                           "Not enough heap memory", "allocation failure", "cannot allocate"});
}

bool lacks_coq_package(std::string_view error) {
  return error_opens_with(
      error, {"Cannot find a physical path", "Unable to locate library", "Cannot find library"});
}

/// Coq names a compiled file if that is damaged, or is older than a library that it uses.
bool has_stale_file(std::string_view error) {
  if (error_opens_with(error, {"System error"})) return false;
  return std::ranges::any_of(std::array{".vo ", ".vo:", ".vo)"}, [&](const char* ending) {
    return error.find(ending) != std::string::npos;
  });
}

/// For a run that printed no error of Coq's.
std::string last_words_of(const ProgramOutput& run) {
  if (run.signal) return fmt::format("it got signal {}", *run.signal);
  const std::size_t end = run.errors.find_last_not_of('\n') + 1;
  if (end == 0) return "it gave no reason";
  const std::size_t start = end - std::min<std::size_t>(end, 300);
  std::string words = run.errors.substr(start, end - start);
  std::ranges::replace(words, '\n', ' ');
  // JSON takes no broken character, which the cut may have made.
  std::ranges::replace_if(
      words, [](unsigned char byte) { return byte > 127; }, '?');
  return words;
}

std::string lack_of_memory(const CoqLimits& limits) {
  if (inherits_less_memory(limits.memory_gibibytes << 30U)) {
    return "Coq ran out of memory under the limit that attest was started with; raise ulimit -v "
           "and ulimit -d";
  }
  return fmt::format(
      "Coq ran out of memory, with a limit of {} GiB; raise --coq-memory, or use smaller sizes",
      limits.memory_gibibytes);
}

}  // namespace

std::optional<std::string> unexpected_assumption(const std::string& printed) {
  std::istringstream lines(printed);
  std::string line;
  std::getline(lines, line);
  if (line != "Axioms:" && line != "Closed under the global context")
    return "no list of assumptions";
  while (std::getline(lines, line)) {
    const std::string name = line.substr(0, line.find(' '));
    if (!name.empty() && !is_allowed_assumption(name)) return name;
  }
  return {};
}

CoqFailure failure_of_proof(const ProgramOutput& run, const CoqLimits& limits,
                            const std::filesystem::path& library) {
  using enum CoqFailure::Kind;
  if (run.timed_out) {
    return {stopped, fmt::format("Coq reached its limit of {} s; raise --coq-timeout, or use "
                                 "smaller sizes",
                                 limits.time.count())};
  }
  const std::string error = first_coq_error(run.errors);
  if (lacks_coq_package(error) || has_stale_file(error)) fail_for_library(run, library);
  if (lacks_memory(error)) return {stopped, lack_of_memory(limits)};
  if (error_opens_with(error, {"Stack overflow", "Stack_overflow"})) {
    return {stopped, "Coq's stack overflowed; use smaller sizes"};
  }
  if (run.signal == SIGKILL) {
    return {stopped,
            "Coq was killed, as happens when the machine runs out of memory; use fewer --threads "
            "or smaller sizes"};
  }
  if (error.empty()) return {stopped, "Coq stopped: " + last_words_of(run)};
  if (error.starts_with("Fatal") || error_opens_with(error, {"System error", "Anomaly"})) {
    return {stopped, fmt::format("Coq stopped: {:.300}", error)};
  }
  return {error.find("eq_refl") != std::string::npos ? test_failed : rejected,
          fmt::format("Coq rejected the proof: {:.300}", error)};
}

void fail_for_library(const ProgramOutput& run, const std::filesystem::path& library) {
  const std::string error = first_coq_error(run.errors);
  const char* advice = "";
  if (lacks_coq_package(error)) {
    advice = "; install Interval and Flocq, with: apt-get install libcoq-interval libcoq-flocq";
  } else if (has_stale_file(error)) {
    advice = "; it is damaged or out of date, so remove the .vo files there";
  } else if (lacks_memory(error)) {
    advice = "; raise ulimit -v and ulimit -d, or use fewer --threads";
  }
  throw InputError(fmt::format("Coq cannot use its library in '{}'{}: {:.300}", library.string(),
                               advice, error.empty() ? last_words_of(run) : error));
}

}  // namespace attest
