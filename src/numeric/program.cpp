#include "numeric/program.hpp"

#include <algorithm>
#include <unordered_map>

namespace attest {

Program::Program(std::vector<Expr> outputs) : roots_(std::move(outputs)) {
  std::unordered_map<const ExprNode*, std::size_t> step_of;
  std::vector<Step> unfinished;  // an explicit stack, since graphs can be very deep
  const auto begin = [&](const ExprNode& node) { unfinished.push_back({node.op, &node, {}}); };
  for (const Expr& root : roots_) {
    if (!step_of.contains(&ExprNode::of(root))) begin(ExprNode::of(root));
    while (!unfinished.empty()) {
      Step& step = unfinished.back();
      if (step.operands.size() < step.node->operands.size()) {
        const ExprNode& next = ExprNode::of(step.node->operands[step.operands.size()]);
        if (const auto found = step_of.find(&next); found != step_of.end()) {
          step.operands.push_back(found->second);
        } else {
          begin(next);
        }
        continue;
      }
      if (step.op == Op::variable) variables_.insert(step.node->variable);
      step_of[step.node] = steps_.size();
      steps_.push_back(std::move(step));
      unfinished.pop_back();
    }
    outputs_.push_back(step_of.at(&ExprNode::of(root)));
  }
}

bool Program::reads(Source source) const {
  return std::any_of(variables_.begin(), variables_.end(),
                     [&](const Variable& variable) { return variable.source == source; });
}

}  // namespace attest
