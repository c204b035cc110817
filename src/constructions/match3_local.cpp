// Theorem 9. Sparse averaging gathers the window of a row into 2K + 1 slots, one for each position
// modulo 2K + 1. The row's own slot is made the heaviest, so the MLP can tell which token is x_i.
#include "constructions/key_choice.hpp"
#include "constructions/matching.hpp"
#include "numeric/machine.hpp"

namespace attest {
namespace {

/// Coordinates are each slot's total of tokens, and then each slot's mass.
Expr match_among_slots(std::size_t slots, std::size_t modulus) {
  const auto mass = [&](std::size_t r) { return coordinate(slots + r); };
  Expr largest = 0;
  for (std::size_t r = 0; r < slots; ++r) largest = max(largest, mass(r));
  Vector occupied;
  Vector tokens;
  Expr own = 0;
  Expr heaviest_so_far = 0;
  for (std::size_t r = 0; r < slots; ++r) {
    occupied.push_back(8 * mass(r) > largest);
    tokens.push_back(select(occupied[r], round(coordinate(r) / mass(r)), 0));
    own = select(mass(r) > heaviest_so_far, tokens[r], own);
    heaviest_so_far = max(heaviest_so_far, mass(r));
  }
  Expr found = 0;
  for (std::size_t r = 0; r < slots; ++r) {
    for (std::size_t s = r; s < slots; ++s) {
      found =
          max(found, occupied[r] * occupied[s] * (mod(own + tokens[r] + tokens[s], modulus) == 0));
    }
  }
  return found;
}

Built build_match3_local(const Arguments& arguments) {
  const std::size_t length = arguments.whole("N");
  const std::size_t modulus = arguments.whole("M");
  const std::size_t reach = arguments.whole("K");
  const std::size_t slots = 2 * reach + 1;
  const Expr alpha = temperature_or(arguments, Rational(ceiling_of(2 * ln(64 * length * modulus))));

  KeyDemand demand{std::min(slots, length)};  // each row's window, and then the row alone
  for (std::size_t i = 1; i <= length; ++i) {
    const std::size_t first = i - std::min(i - 1, reach);
    demand.listed.push_back(consecutive(first, std::min(i + reach, length) - first + 1));
    demand.listed.push_back({i});
  }
  const ChosenKeys chosen = choose_keys(arguments, length, keys_from_file(arguments), demand);
  const std::size_t m = chosen.keys.width();
  const std::size_t width = 2 * m + 2 * slots;
  require_modest_size(width * (length * modulus + width));

  std::vector<Vector> key_and_query;
  for (const RationalVector& key : chosen.keys.rows()) {
    const std::size_t row = key_and_query.size();
    const RationalVector window = chosen.keys.least_norm_query(demand.listed[2 * row]);
    const RationalVector own = chosen.keys.least_norm_query(demand.listed[2 * row + 1]);
    Vector& both = key_and_query.emplace_back(key.begin(), key.end());
    for (std::size_t d = 0; d < m; ++d) both.push_back(alpha * window[d] + own[d]);
  }
  const auto embed = [&](Token x, std::size_t i) {
    Vector vector = key_and_query[i - 1];
    vector.resize(width, 0);
    vector[2 * m + i % slots] = x;
    vector[2 * m + slots + i % slots] = 1;
    return vector;
  };
  const Head head{.query = pick(width, consecutive(m, m)),
                  .keys = {pick(width, consecutive(0, m))},
                  .values = {pick(width, consecutive(2 * m, 2 * slots))}};
  const auto is_near = [&](std::size_t k) { return abs(position_at(k) - position_at(0)) <= reach; };
  return {Claim{{Embedding::of_tokens_and_positions(modulus, length, embed),
                 {{Attention{{head}}, {match_among_slots(slots, modulus)}}}},
                {length, Exists{2, {is_near(1), is_near(2), tokens_sum_to_zero(2, modulus)}}}},
          chosen.facts()};
}

}  // namespace

Recipe match3_local_recipe() {
  std::vector<Parameter> parameters{
      length_parameter(4, 64),
      modulus_parameter(5, 10'000),
      {"K", Parameter::Kind::whole, "1", "how far j and k may be from i", 0, 100},
      temperature_parameter("temperature α; ⌈2·ln(64NM)⌉ by default")};
  for (Parameter& parameter : key_parameters()) parameters.push_back(std::move(parameter));
  return {"match3-local",
          "Theorem 9",
          "match3 where j and k are within K of i, by sparse averaging",
          "depth 1, 1 head of order 2, m = O(K log N), O(log M) and O(log(K log N)) bits",
          parameters,
          build_match3_local};
}

}  // namespace attest
