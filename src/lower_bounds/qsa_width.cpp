// Theorem 4. Position N's embedding is all that a model knows of the subset that it asks for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "attest/numeric/errors.hpp"
#include "lower_bounds/averaging_attack.hpp"
#include "lower_bounds/gadgets.hpp"
#include "numeric/rational_math.hpp"
#include "run/job_size.hpp"
#include "run/multiset_order.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostWidthPositions = 100'000;

BoundResult check_qsa_width(const Arguments& arguments, const Suspect& /*suspect*/) {
  const std::size_t length = arguments.whole("N");
  const std::size_t size = arguments.whole("q");
  if (length <= 2 * size) {
    throw InputError(
        fmt::format("the gadget needs N at least 2q + 1 = {}; raise N, up to {}, or lower q",
                    2 * size + 1, kMostWidthPositions));
  }
  BoundResult result =
      check_instances(averaging_gadget(size, repaired_member), arguments.options());
  const Integer subsets = binomial(length - 1, size);
  const std::size_t least = bits_to_tell_apart(subsets);
  result.checked = "the mean that Alice asks for is -1 + 2·(bits in common)/q";
  result.inequality =
      fmt::format("2^(width·p) ≥ C({}, {}), so width·p ≥ {}", length - 1, size, least);
  result.assumptions = {
      fmt::format("the error is below {} on every input", Rational(1, size).str()),
      "each token is embedded on its own, as `width` numbers of p bits"};
  result.argument = fmt::format(
      "The gadget alone gives width·p ≥ {}. More widely, if subsets y and y' of the first {} "
      "positions share an embedding, the data 1_y - 1_y' set their means at least {} apart.",
      size, length - 1, Rational(2, size).str());
  result.theorem = "averaging_embedding_bits";
  result.figures = {{"subsets", subsets.str()}, {"least_bits", std::to_string(least)}};
  return result;
}

std::optional<NamedAttack> attack_qsa_width(const Arguments& arguments, const Suspect& suspect) {
  if (!suspect.matrix) return {};
  const std::size_t size = arguments.whole("q");
  return NamedAttack{{},
                     arguments.values(),
                     attack_embedding(stored_matrix(suspect), arguments.whole("N"), size,
                                      attack_tolerance(arguments, size))};
}

Attack collide_subsets(const Subset& first, const Subset& second, std::size_t length,
                       const Rational& tolerance) {
  NumberTable data(length, {0});
  for (const std::size_t member : first) data[member - 1][0] += 1;
  for (const std::size_t member : second) data[member - 1][0] -= 1;
  return attack_by_collision(averaging_input(data, first, length),
                             averaging_input(data, second, length), tolerance,
                             fmt::format("the subsets {} and {} have one embedding",
                                         fmt::join(first, ","), fmt::join(second, ",")));
}

}  // namespace

std::size_t repaired_member(std::size_t k, bool bit) { return 2 * k - (bit ? 1 : 0); }

Instances averaging_gadget(std::size_t subset_size,
                           const std::function<std::size_t(std::size_t, bool)>& member) {
  return all_pairs(subset_size, static_cast<double>(subset_size), [=](Bits a, Bits b) {
    const auto datum = [&](std::size_t j) { return j % 2 == 1 && b[(j + 1) / 2] ? 1 : -1; };
    long sum = 0;
    for (std::size_t k = 1; k <= subset_size; ++k) sum += datum(member(k, a[k]));
    return sum == 2L * std::popcount(a.word & b.word) - static_cast<long>(subset_size);
  });
}

Attack attack_embedding(const NumberTable& embeddings, std::size_t length, std::size_t subset_size,
                        const Rational& tolerance) {
  require_averaging_sizes(length, subset_size, tolerance);
  width_of_table(embeddings);
  const Integer needed = binomial(length - 1, subset_size);
  const bool lists_all = embeddings.size() == binomial(length, subset_size);
  if (embeddings.size() != needed && !lists_all) {
    throw InputError(
        fmt::format("the table has {} rows; give it one for each subset, {} at N={} q={}, or "
                    "give its N and q",
                    embeddings.size(), describe_size(log10_of(needed)), length, subset_size));
  }
  MultisetOrder order = subset_order(lists_all ? length : length - 1, subset_size);
  std::map<std::vector<Rational>, Subset> first_with;
  Attack attack{{}, fmt::format("all {} subsets have different embeddings", needed.str())};
  for (std::size_t row = 0; row < embeddings.size() && attack.inputs.empty(); ++row) {
    order.seek(row);
    const Subset subset = as_subset(order.runs());
    if (subset.back() == length) continue;
    const auto [earlier, is_new] = first_with.try_emplace(embeddings[row], subset);
    if (!is_new) attack = collide_subsets(earlier->second, subset, length, tolerance);
  }
  return attack;
}

BoundRecipe qsa_width_bound() {
  return {"qsa-width",
          "Theorem 4",
          "sparse averaging needs an embedding of log₂ C(N − 1, q) bits",
          {{"N", Parameter::Kind::whole, "9", "input length", 2, kMostWidthPositions},
           {"q", Parameter::Kind::whole, "3", "subset size", 1, kMostWidthPositions},
           attack_tolerance_parameter()},
          check_qsa_width,
          "position N's embedding, one row for each subset, in lexicographic order",
          {},
          attack_qsa_width,
          true};
}

}  // namespace attest
