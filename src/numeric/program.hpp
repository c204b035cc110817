#pragma once

#include <set>
#include <vector>

#include "numeric/expr_node.hpp"

namespace attest {

/// Expression graphs laid out in a line, operands first, with each shared node once.
class Program {
 public:
  struct Step {
    Op op;
    const ExprNode* node;
    std::vector<std::size_t> operands;  // indices of earlier steps
  };

  explicit Program(std::vector<Expr> outputs);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  /// The step that gives each output.
  [[nodiscard]] const std::vector<std::size_t>& outputs() const { return outputs_; }
  [[nodiscard]] const std::set<Variable>& variables() const { return variables_; }
  [[nodiscard]] bool reads(Source source) const;

 private:
  std::vector<Expr> roots_;  // keeps the nodes alive
  std::vector<Step> steps_;
  std::vector<std::size_t> outputs_;
  std::set<Variable> variables_;
};

}  // namespace attest
