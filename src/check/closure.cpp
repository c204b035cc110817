// With recurrences and windows, what a model does next depends on a memory of fixed size, and what
// an automaton wants next depends on its state. A breadth-first search over the pairs that can be
// reached therefore covers every length, and meets the shortest, then first, failing input first.
#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <unordered_set>

#include "attest/numeric/errors.hpp"
#include "check/method.hpp"
#include "check/stepper.hpp"
#include "model/readout.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

constexpr double kStepsPerMove = 50'000;
constexpr std::size_t kLongestPaddedWitness = 200;

struct Closure {
  std::optional<Input> failure;
  bool open = false;
  std::size_t states = 0;
  std::string limit;
  bool asked = false;
};

/// One search, at one working precision.
class ClosureSearch {
 public:
  ClosureSearch(const Evaluator& evaluator, const Options& options, bool stop_if_open)
      : network_(&evaluator.network()),
        length_(evaluator.task().length),
        automaton_(&std::get<Automaton>(evaluator.task().rule)),
        options_(&options),
        stop_if_open_(stop_if_open) {}

  Closure run(ForwardPass& pass) {
    try {
      stepper_.emplace(pass);
    } catch (const TooWide&) {
      return {{}, true, 0, {}};
    } catch (const Faulted&) {
      return {Input{1}, false, 0, {}};
    }
    reach(stepper_->start(), 0, {});
    for (std::size_t from = 0; from < nodes_.size() && expand(from);) ++from;
    found_.states = nodes_.size();
    return found_;
  }

 private:
  struct Node {
    const Stepper::Memory* state = nullptr;  // the memory, and then the automaton's state
    std::size_t parent = 0;
    Token token = 0;
    std::size_t length = 0;
  };

  void reach(Stepper::Memory memory, std::size_t task_state, Node node) {
    memory.push_back(static_cast<std::uint32_t>(task_state));
    const auto [state, is_new] = seen_.insert(std::move(memory));
    node.state = &*state;
    if (is_new) nodes_.push_back(node);
  }

  /// Returns whether to go on.
  bool expand(std::size_t from) {
    if (nodes_[from].length == length_) return false;
    if (options_->on_progress) {
      options_->on_progress(static_cast<double>(from) / static_cast<double>(nodes_.size()));
    }
    if (past_deadline(*options_)) found_.limit = kTimeLimitMessage;
    if (nodes_.size() > options_->max_states) {
      found_.limit = fmt::format(
          "closure passed the limit of {} states; raise --max-states, or if the states are "
          "endless, give a small N",
          options_->max_states);
    }
    if (!found_.limit.empty()) return false;
    for (Token token = 1; token <= network_->alphabet(); ++token) {
      const Outcome outcome = follow(from, token);
      if (outcome == Outcome::wrong) found_.failure = input_through(from, token);
      found_.open = found_.open || outcome == Outcome::open;
      if (found_.failure || (found_.open && stop_if_open_)) return false;
    }
    return true;
  }

  Outcome follow(std::size_t from, Token token) {
    Stepper::Memory memory = *nodes_[from].state;
    const std::size_t task_state = automaton_->next[memory.back()][token - 1];
    memory.pop_back();
    found_.asked = found_.asked || automaton_->outputs[task_state].has_value();
    try {
      const Values output = stepper_->step(memory, token);
      reach(std::move(memory), task_state, {nullptr, from, token, nodes_[from].length + 1});
      return judge_output(network_->readout, output, automaton_->outputs[task_state]);
    } catch (const TooWide&) {
      return Outcome::open;
    } catch (const Faulted&) {
      return Outcome::wrong;
    }
  }

  [[nodiscard]] Input input_through(std::size_t node, Token last) const {
    Input reversed{last};
    for (; node != 0; node = nodes_[node].parent) reversed.push_back(nodes_[node].token);
    return {reversed.rbegin(), reversed.rend()};
  }

  const Network* network_;
  std::optional<std::size_t> length_;
  const Automaton* automaton_;
  const Options* options_;
  bool stop_if_open_;
  std::optional<Stepper> stepper_;
  std::unordered_set<Stepper::Memory, boost::hash<Stepper::Memory>> seen_;
  std::vector<Node> nodes_;
  Closure found_;
};

CheckResult run_closure(Evaluator& evaluator, const Job& job) {
  const std::optional<std::size_t> length = evaluator.task().length;
  CheckResult result{.format = format_of(job.arithmetic)};
  if (length) result.inputs = Count{evaluator.network().alphabet(), *length};
  Closure found{{}, true, 0, {}};
  if (evaluator.evaluate({{1}}).outcome == Outcome::wrong) found.failure = Input{1};
  for (std::size_t level = 0;
       level < evaluator.level_count() && found.open && !found.failure && found.limit.empty();
       ++level) {
    ForwardPass* pass = evaluator.pass(level);
    if (pass == nullptr) continue;
    // At the last precision, going on past an open input may still find a wrong one.
    const bool stop_if_open =
        level + 1 < evaluator.level_count() || job.stopping_rule() == StopAt::wrong_or_open;
    found = ClosureSearch(evaluator, job.options, stop_if_open).run(*pass);
    result.integer_bits = pass->integer_bits();
  }
  if (found.failure) {
    // Whatever follows a failing start fails too.
    if (length && *length <= kLongestPaddedWitness) found.failure->resize(*length, 1);
    replay(evaluator, as_runs(*found.failure), result);
  } else if (!found.limit.empty() || found.open) {
    result.limit = found.limit.empty() ? job.open_comparison_message() : found.limit;
  } else {
    result.verdict = Verdict::certified;
    result.states = found.states;
    if (!found.asked) throw NothingAsked(result);
  }
  return result;
}

}  // namespace

Plan plan_closure(Evaluator& evaluator, Job& job) {
  if (job.options.count) return {Method::closure, "it cannot count failures"};
  if (const Fact sound = evaluator.facts().has_finite_state; !sound)
    return {Method::closure, sound.why_not()};
  // The model's states are not known in advance, so the automaton's stand in for them.
  const auto moves = static_cast<double>(std::get<Automaton>(evaluator.task().rule).next.size() *
                                         evaluator.network().alphabet());
  return {Method::closure, {}, "the reachable states", std::log10(moves * kStepsPerMove), [&] {
            return run_closure(evaluator, job);
          }};
}

}  // namespace attest
