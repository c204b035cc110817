#include "check/bounds/monotone.hpp"

namespace attest {
namespace {

/// Which ways a step may move. A step that may fault counts as moving both ways.
struct Trend {
  bool may_rise = true;
  bool may_fall = true;
  bool zero_or_one = false;

  [[nodiscard]] Trend reversed() const { return {may_fall, may_rise}; }
  [[nodiscard]] Trend with(const Trend& other) const {
    return {may_rise || other.may_rise, may_fall || other.may_fall};
  }
  [[nodiscard]] Trend times(const Enclosure& factor) const {
    if (factor.lower() >= 0) return {may_rise, may_fall};
    return factor.upper() <= 0 ? reversed() : Trend{};
  }
};

Trend trend_of(const ExactMachine& machine, const Program::Step& step,
               const std::vector<Trend>& trends) {
  if (step.op == Op::variable) return {true, false};
  const auto constant = [&](std::size_t k) -> const Enclosure* {
    const auto& known = machine.at(step.operands[k]);
    const bool usable =
        ExprNode::of(step.node->operands[k]).is_constant && known.trouble == Trouble::none;
    return usable ? &known.value : nullptr;
  };
  const Trend& first = trends[step.operands.front()];
  const Trend& last = trends[step.operands.back()];
  switch (step.op) {
    case Op::add:
    case Op::min:
    case Op::max:
    case Op::round:
    case Op::floor:
      return first.with(last);
    case Op::subtract: {
      Trend trend = first.with(last.reversed());
      trend.zero_or_one =
          last.zero_or_one && constant(0) != nullptr && *constant(0) == Enclosure(1);
      return trend;
    }
    case Op::less: {
      Trend trend = first.reversed().with(last);
      trend.zero_or_one = true;
      return trend;
    }
    case Op::multiply:
      if (constant(0) != nullptr) return last.times(*constant(0));
      return constant(1) != nullptr ? first.times(*constant(1)) : Trend{};
    case Op::divide:
      if (constant(1) == nullptr || constant(1)->contains(0)) return {};
      return first.times(*constant(1));
    case Op::select:
      if (!first.zero_or_one || constant(1) == nullptr || constant(2) == nullptr) return {};
      return first.times(*constant(1) - *constant(2));
    default:
      return {};
  }
}

}  // namespace

bool is_provably_monotone(const ExactMachine& machine) {
  std::vector<Trend> trends;
  for (const Program::Step& step : machine.program().steps()) {
    if (!step.node->is_constant) {
      trends.push_back(trend_of(machine, step, trends));
    } else {
      const bool faults = machine.at(trends.size()).trouble != Trouble::none;
      trends.push_back({faults, faults});
    }
  }
  const Trend& output = trends[machine.program().outputs()[0]];
  return !output.may_rise || !output.may_fall;
}

}  // namespace attest
