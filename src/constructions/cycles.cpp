// Theorems 24 and 22. A graph head of order s has one cell for each walk of s − 1 steps. κ scores
// the closed walks c, the cells with a blank c/2 and the rest 0, so the weight goes to the closed
// walks if there are any, and otherwise to the blank.
#include <fmt/format.h>

#include "constructions/parts.hpp"

namespace attest {
namespace {

Exists on_closed_walk(std::size_t nodes, std::size_t order) {
  std::map<Rational, Expr> place_values;
  for (std::size_t column = 1; column <= nodes; ++column) {
    place_values[column] = std::size_t{1} << (nodes - column);
  }
  Exists walk{order - 1, {}};
  for (std::size_t k = 0; k < order; ++k) {
    const Expr place = lookup(position_at((k + 1) % order), place_values);
    walk.conditions.push_back(mod(floor((token_at(k) - 1) / place), 2));
  }
  return walk;
}

Claim closed_walk_claim(const Arguments& arguments, std::size_t order) {
  const std::size_t nodes = arguments.whole("N");
  const Rational cells = pow(Integer(nodes + 1), static_cast<unsigned>(order - 1));
  const Expr c = temperature_or(arguments, 2 * ceil(ln(4 * cells)));

  Expr closed = 1;
  for (std::size_t k = 0; k < order; ++k) closed = closed * edge(k, (k + 1) % order);
  const Affine same = pick(1, {0});
  const Head head{.query = same,
                  .keys = std::vector(order - 1, same),
                  .values = std::vector(order - 1, same),
                  .kappa = select(cell_score(), c * closed, c / 2)};
  Model model{Embedding::of_tokens(std::size_t{1} << nodes, [](Token) { return Vector{1}; }),
              {{Attention{{head}}, {clamp(2 * coordinate(0) - Rational(1, 2), 0, 1)}}}};
  model.embedding.blank = zeros(1);
  for (std::size_t row = 0; row < model.embedding.alphabet(); ++row) {
    model.token_names.push_back(fmt::format("{:0{}b}", row, nodes));
  }
  return {std::move(model), {nodes, on_closed_walk(nodes, order)}};
}

Built build_directed_cycle3(const Arguments& arguments) {
  return {closed_walk_claim(arguments, 3)};
}

Built build_cycle5(const Arguments& arguments) {
  Claim claim = closed_walk_claim(arguments, 5);
  claim.task.promise.symmetric_graph = true;
  return {std::move(claim)};
}

std::vector<Parameter> graph_parameters() {
  return {
      {"N", Parameter::Kind::whole, "3", "nodes; a token is a row of the adjacency matrix", 1, 16},
      temperature_parameter("temperature; 2⌈ln(4(N+1)^(order−1))⌉ by default")};
}

}  // namespace

Recipe directed_cycle3_recipe() {
  return {"directed-cycle3",
          "Theorem 24",
          "is node i on a closed walk of 3 steps, in a directed graph?",
          "depth 1, 1 graph head of order 3, m = 1, O(log N) bits",
          graph_parameters(),
          build_directed_cycle3};
}

Recipe cycle5_recipe() {
  return {"cycle5",
          "Theorem 22",
          "is node i on a closed walk of 5 steps, in an undirected graph?",
          "depth 1, 1 graph head of order 5, m = 1, O(log N) bits",
          graph_parameters(),
          build_cycle5};
}

}  // namespace attest
