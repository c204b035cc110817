// Theorem 11. The data come before the subsets, so a recurrence must remember them all.
#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "lower_bounds/averaging_attack.hpp"
#include "lower_bounds/instances.hpp"
#include "lower_bounds/state_table.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

BoundResult check_qsa_rnn(const Arguments& arguments, const Suspect& /*suspect*/) {
  const GadgetSize size(arguments);
  const std::size_t bits = size.bits;
  const auto reduces = [bits](Bits a, Bits b) {
    const auto datum = [&](std::size_t j) { return j <= bits && a[j] ? -1 : 1; };
    bool some_negative = false;
    for (std::size_t k = 1; k <= bits; ++k) some_negative |= datum(b[k] ? k : bits + 1) < 0;
    return some_negative == a.meets(b);
  };
  BoundResult result =
      check_instances(all_pairs(bits, static_cast<double>(bits), reduces), arguments.options());
  result.parameters = size.values();
  result.checked = "with Alice's data and Bob's subsets, some output is negative iff a and b meet";
  result.inequality = fmt::format("the state has at least {} bits", bits);
  result.assumptions = {"q = 1, and the error is below 1 on every input",
                        "the model reads its input once, from the left, through that state alone"};
  result.argument = "Alice sends the state after her positions, and Bob runs the rest.";
  result.figures = {{"least_bits", std::to_string(bits)}};
  return result;
}

std::optional<NamedAttack> attack_qsa_rnn(const Arguments& arguments, const Suspect& suspect) {
  if (!suspect.matrix) return {};
  const GadgetSize size(arguments);
  Attack attack = attack_memory(read_moves(*suspect.matrix, width_of_table(*suspect.matrix)),
                                size.bits, attack_tolerance(arguments, 1));
  for (HardInput& input : attack.inputs) input.data.resize(size.length, {0});  // if N is even
  return NamedAttack{{}, size.values(), std::move(attack)};
}

/// Data of 1 and −1. Since all prefixes of a length have different states until two collide, they
/// stay short.
using Signs = std::vector<int>;

std::size_t state_after_signs(const Moves& moves, const Signs& signs) {
  std::size_t state = 0;
  for (std::size_t k = 0; k < signs.size(); ++k) {
    state = moves[state][(2 * k + (signs[k] < 0 ? 1 : 0)) % moves[0].size()];
  }
  return state;
}

Attack collide_prefixes(const Moves& moves, Signs first, Signs second, std::size_t bits,
                        const Rational& tolerance) {
  const auto asked =
      static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  const auto whole_input = [&](Signs& signs) {
    signs.resize(bits, 1);
    NumberTable data(2 * bits + 1, {0});
    for (std::size_t k = 0; k <= bits; ++k) data[k][0] = k < bits ? signs[k] : 1;
    return averaging_input(std::move(data), {asked + 1}, bits + 2);
  };
  HardInput one = whole_input(first);
  HardInput other = whole_input(second);
  const std::size_t state = state_after_signs(moves, first);
  if (state != state_after_signs(moves, second)) report_broken("two prefixes do not collide");
  return attack_by_collision(std::move(one), std::move(other), tolerance,
                             fmt::format("two runs of {} data end in state {}", bits, state));
}

}  // namespace

Attack attack_memory(const Moves& moves, std::size_t bits, const Rational& tolerance) {
  require_averaging_sizes(2 * bits + 1, 1, tolerance);
  require_moves(moves, !moves.empty() && moves[0].size() == 2 * bits ? 2 * bits : 2);
  std::map<std::size_t, Signs> prefixes{{0, {}}};
  for (std::size_t position = 0; position < bits; ++position) {
    std::map<std::size_t, Signs> longer;
    for (const auto& entry : prefixes) {
      for (const int sign : {1, -1}) {
        Signs prefix = entry.second;
        prefix.push_back(sign);
        const auto [earlier, is_new] = longer.try_emplace(state_after_signs(moves, prefix), prefix);
        if (!is_new) return collide_prefixes(moves, earlier->second, prefix, bits, tolerance);
      }
    }
    prefixes = std::move(longer);
  }
  return {{}, fmt::format("all {} runs of {} data end in different states", prefixes.size(), bits)};
}

BoundRecipe qsa_rnn_bound() {
  std::vector<Parameter> parameters = GadgetSize::parameters();
  parameters.push_back(attack_tolerance_parameter());
  return {"qsa-rnn",
          "Theorem 11",
          "a recurrence for sparse averaging needs (N − 1)/2 bits of state",
          parameters,
          check_qsa_rnn,
          "one row a state from 0: the next after 1 and after −1, or a pair for each position",
          {},
          attack_qsa_rnn};
}

}  // namespace attest
