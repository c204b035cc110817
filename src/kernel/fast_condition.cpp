#include "kernel/fast_condition.hpp"

#include <algorithm>

namespace attest {

FastCondition::FastCondition(Evaluator& evaluator, std::size_t index, std::size_t most_entries)
    : oracle_(&evaluator.oracle()),
      index_(index),
      machine_(oracle_->machine(index)),
      strides_(std::get<Exists>(evaluator.task().rule).arity + 1) {
  std::size_t entries = 1;
  for (const Variable& variable : machine_.program().variables()) {
    const std::size_t extent = variable.source == Source::token ? evaluator.network().alphabet()
                                                                : *evaluator.task().length;
    if (extent > most_entries / entries) return;
    strides_[variable.index].of(variable.source) = entries;
    entries *= extent;
  }
  table_.resize(entries);
}

[[gnu::noinline]] bool FastCondition::learn(const Token* tokens, std::size_t row,
                                            const TuplePlan::Member* tuple) {
  return holds([=](const Variable& variable) -> std::size_t {
    const std::size_t member = variable.index == 0 ? row : tuple[variable.index - 1];
    return variable.source == Source::token ? tokens[member] : member + 1;
  });
}

bool FastCondition::may_have_no_value() const {
  return std::ranges::any_of(machine_.program().steps(), [](const Program::Step& step) {
    if (step.op != Op::divide) return step.op == Op::lookup || is_function(step.op);
    const Rational* divisor = as_rational(step.node->operands[1]);
    return divisor == nullptr || *divisor == 0;
  });
}

std::vector<FastCondition> fast_conditions(Evaluator& evaluator, std::size_t most_entries) {
  std::vector<FastCondition> conditions;
  const std::size_t count = std::get<Exists>(evaluator.task().rule).conditions.size();
  conditions.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    conditions.emplace_back(evaluator, index, most_entries / count);
  }
  return conditions;
}

}  // namespace attest
