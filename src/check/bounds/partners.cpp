#include "check/bounds/bounds.hpp"

namespace attest {

Partners::Partners(Evaluator& evaluator)
    : conditions_(fast_conditions(evaluator, 0)), flags_(evaluator.network().alphabet()) {
  for (std::size_t index = 0; index < conditions_.size(); ++index) {
    machines_.emplace_back(evaluator.oracle().machine(index));
  }
}

const std::vector<std::uint8_t>& Partners::of(std::span<const Token> others) {
  others_ = others;
  std::ranges::fill(flags_, 1);
  for (std::size_t condition = 0; condition < conditions_.size(); ++condition) {
    clear_misses(condition, 1, flags_.size());
  }
  return flags_;
}

void Partners::clear_misses(std::size_t condition, Token first, Token last) {
  if (first == last) {
    const auto read = [&](const Variable& v) {
      return v.index < others_.size() ? others_[v.index] : first;
    };
    // A later condition may have no value where an earlier one fails.
    if (flags_[first - 1] != 0 && !conditions_[condition].holds(read)) flags_[first - 1] = 0;
    return;
  }
  FastMachine& machine = machines_[condition];
  const Trouble trouble = machine.run([&](const Variable& variable) {
    if (variable.index < others_.size())
      return FastInterval(static_cast<double>(others_[variable.index]));
    return FastInterval(static_cast<double>(first), static_cast<double>(last));
  });
  if (trouble != Trouble::none || !machine.output(0).is_point()) {
    const Token middle = first + (last - first) / 2;
    clear_misses(condition, first, middle);
    clear_misses(condition, middle + 1, last);
  } else if (machine.output(0).lower() == 0) {
    std::fill_n(&flags_[first - 1], last - first + 1, 0);
  }
}

}  // namespace attest
