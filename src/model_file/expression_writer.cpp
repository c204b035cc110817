#include "model_file/expression_writer.hpp"

#include "numeric/operators.hpp"
#include "numeric/rational_math.hpp"

namespace attest {

nlohmann::ordered_json exact_number_json(const Rational& value) {
  constexpr long kLargestInDouble = 1L << 53;
  if (!is_integer(value) || abs(value) > kLargestInDouble) return value.str();
  return numerator(value).convert_to<long>();
}

ExpressionWriter::ExpressionWriter(std::vector<Expr> uses)
    : program_(std::move(uses)), terms_(program_.steps().size()) {
  constexpr std::size_t kDeepestInline = 8;
  const auto& steps = program_.steps();
  for (const Program::Step& step : steps) {
    for (const std::size_t operand : step.operands) ++terms_[operand].uses;
  }
  for (const std::size_t output : program_.outputs()) {
    ++terms_[output].uses;
    step_of_[steps[output].node] = output;
  }
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Term& term = terms_[index];
    spell(steps[index], term);
    if (term.depth == 0 || (term.uses == 1 && term.depth <= kDeepestInline)) continue;
    const std::string name = "d" + std::to_string(definitions_.size() + 1);
    definitions_.push_back(nlohmann::ordered_json::array({name, std::move(term.json)}));
    term.json = "$" + name;
    term.depth = 0;
  }
}

nlohmann::ordered_json ExpressionWriter::operator()(const Expr& used) const {
  if (const Rational* value = as_rational(used)) return exact_number_json(*value);
  return terms_[step_of_.at(&ExprNode::of(used))].json;
}

nlohmann::ordered_json ExpressionWriter::take(std::size_t step) {
  Term& term = terms_[step];
  return term.uses == 1 ? std::move(term.json) : term.json;
}

void ExpressionWriter::spell(const Program::Step& step, Term& term) {
  const ExprNode& node = *step.node;
  if (step.op == Op::rational) {
    term.json = exact_number_json(node.numbers[0]);
    return;
  }
  term.json.push_back(operator_name(node));
  if (step.op == Op::variable) {
    if (node.variable.source != Source::score) term.json.push_back(node.variable.index);
    if (node.variable.source == Source::edge) term.json.push_back(node.variable.second_index);
    return;
  }
  term.depth = 1;
  if (step.op == Op::cos_turns) term.json.push_back(exact_number_json(node.numbers[0]));
  const bool chains = step.op == Op::add || step.op == Op::multiply;
  for (std::size_t k = 0; k < step.operands.size(); ++k) {
    const std::size_t operand = step.operands[k];
    if (k == 0 && chains && program_.steps()[operand].op == step.op && terms_[operand].depth > 0) {
      term.json = take(operand);  // (a + b) + c is written a + b + c
      term.depth = terms_[operand].depth;
      continue;
    }
    if (k > 0 && step.op == Op::lookup) term.json.push_back(exact_number_json(node.numbers[k - 1]));
    term.json.push_back(take(operand));
    term.depth = std::max(term.depth, terms_[operand].depth + 1);
  }
}

}  // namespace attest
