#pragma once

#include <optional>
#include <vector>

#include "check/kernel/fast_condition.hpp"
#include "check/kernel/frame.hpp"
#include "check/kernel/tuple_plan.hpp"

namespace attest {

/// What the task wants of each row, as doubles. An Exists is kept up to date stage by stage, and
/// every other form is asked of the oracle.
class FastTask {
 public:
  FastTask(Evaluator& evaluator, const Frame& frame);

  /// Call it for every input, since it builds on the last one.
  void update(const Runs& input);
  /// Empty where any output will do.
  [[nodiscard]] const FastValues& wanted(std::size_t row) const { return wanted_[row]; }

 private:
  void search(std::size_t row);

  Oracle* oracle_;
  const Frame* frame_;
  std::vector<FastValues> wanted_;
  std::vector<FastCondition> on_tokens_;
  std::optional<TuplePlan> candidates_;  // the tuples that meet the conditions on positions alone
  std::vector<std::size_t> found_in_stage_;
};

}  // namespace attest
