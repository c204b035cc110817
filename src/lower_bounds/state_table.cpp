#include "lower_bounds/state_table.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "numeric/rational_math.hpp"

namespace attest {
namespace {

[[noreturn]] void refuse_move(std::size_t state, const std::string& move, std::size_t states) {
  throw InputError(
      fmt::format("state {} moves to {:.20}, which has no row; number the states 0 to {}", state,
                  move, states - 1));
}

}  // namespace

Moves read_moves(const NumberTable& table, std::size_t columns) {
  Moves moves(table.size());
  for (std::size_t state = 0; state < table.size(); ++state) {
    for (std::size_t column = 0; column < columns; ++column) {
      const Rational& move = table[state][column];
      if (!is_integer(move) || move < 0 || move >= table.size()) {
        refuse_move(state, move.str(), table.size());
      }
      moves[state].push_back(numerator(move).convert_to<std::size_t>());
    }
  }
  return moves;
}

void require_moves(const Moves& moves, std::size_t columns) {
  if (moves.empty() || columns == 0) throw InputError("the machine has no moves; give it some");
  for (std::size_t state = 0; state < moves.size(); ++state) {
    if (moves[state].size() != columns) {
      throw InputError(
          fmt::format("state {} has {} moves; give it {}", state, moves[state].size(), columns));
    }
    const std::size_t furthest = std::ranges::max(moves[state]);
    if (furthest >= moves.size()) refuse_move(state, std::to_string(furthest), moves.size());
  }
}

std::size_t state_after(const Moves& moves, const Input& input, std::size_t start) {
  for (const Token token : input) start = moves[start][token - 1];
  return start;
}

}  // namespace attest
