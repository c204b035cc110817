#include "attest/model/task.hpp"

#include <numeric>

#include "model/structure.hpp"
#include "numeric/expr_node.hpp"

namespace attest {

Expr token_at(std::size_t index) { return make_variable({Source::token, index}); }
Expr position_at(std::size_t index) { return make_variable({Source::position, index}); }
Expr count_of(Token token) { return make_variable({Source::count, token}); }

Runs as_runs(const Input& input) {
  Runs runs;
  runs.reserve(input.size());
  for (const Token token : input) runs.push_back({token});
  return runs;
}

Input spell_out(const Runs& runs) {
  Input input;
  for (const TokenRun& run : runs) input.insert(input.end(), run.count, run.token);
  return input;
}

std::size_t length_of(const Runs& runs) {
  return std::accumulate(runs.begin(), runs.end(), std::size_t{0},
                         [](std::size_t sum, const TokenRun& run) { return sum + run.count; });
}

Runs sorted_and_merged(const Runs& runs) {
  std::map<Token, std::size_t> counts;
  for (const auto& [token, count] : runs) counts[token] += count;
  Runs merged;
  for (const auto& [token, count] : counts) {
    if (count > 0) merged.push_back({token, count});
  }
  return merged;
}

}  // namespace attest
