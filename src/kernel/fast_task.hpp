#pragma once

#include <optional>
#include <vector>

#include "kernel/fast_condition.hpp"
#include "kernel/frame.hpp"
#include "kernel/tuple_plan.hpp"

namespace attest {

/// What the task wants of each row, as doubles. An Exists and an Automaton are kept up to date
/// from the first token that changed. Tables, callbacks and doubtful formulas go to the oracle.
class FastTask {
 public:
  FastTask(Evaluator& evaluator, const Frame& frame);

  /// Call it for every input, since it builds on the last one.
  void update(const Runs& input);
  /// Empty where any output will do.
  [[nodiscard]] const FastValues& wanted(std::size_t row) const { return wanted_[row]; }

 private:
  void prepare_search(Evaluator& evaluator, const Exists& exists);
  bool copy_from_twin(std::size_t row);
  void search(std::size_t row);
  void follow_automaton();
  bool run_formula(std::size_t row);

  const Task* task_;
  Oracle* oracle_;
  const Frame* frame_;
  std::vector<FastValues> wanted_;
  std::vector<FastCondition> on_tokens_;
  std::optional<TuplePlan> candidates_;  // the tuples that meet the conditions on positions alone
  bool reads_own_position_ = false;
  std::vector<std::size_t> found_in_stage_;
  std::optional<double> classes_;  // of an argmax
  const Automaton* automaton_;
  std::vector<std::size_t> state_before_;  // by row
  std::vector<std::optional<FastValues>> output_of_state_;
  std::vector<FastMachine> formula_;  // `when`, then the output
};

}  // namespace attest
