// Fact 5, by a fooling set.
#include <fmt/format.h>

#include "lower_bounds/instances.hpp"

namespace attest {
namespace {

BoundResult check_fooling_set(const Arguments& arguments, const Suspect& /*suspect*/) {
  const std::size_t bits = arguments.whole("n");
  const auto fools = [](Bits a, Bits other) {
    const bool crossed_pair_meets = a.meets({~other.word}) || other.meets({~a.word});
    return crossed_pair_meets == (a.word != other.word);
  };
  BoundResult result = check_instances(all_pairs(bits, 1, fools), arguments.options());
  result.checked = "(a, not a) does not meet, and for a ≠ b one of (a, not b) and (b, not a) does";
  result.inequality = fmt::format("Alice and Bob exchange at least {} bits", bits);
  result.assumptions = {
      "the protocol is deterministic, and one of them must learn if a and b meet"};
  result.argument =
      "Two pairs of this fooling set with one transcript would give it to both crossed pairs too.";
  result.theorem = "disjointness_needs_n_bits";
  result.figures = {{"least_bits", std::to_string(bits)}};
  return result;
}

}  // namespace

BoundRecipe disjointness_bound() {
  return {"disjointness",
          "Fact 5",
          "telling whether two strings of n bits meet takes n bits of communication",
          {{"n", Parameter::Kind::whole, "4", "bits for each party", 1, 1'000'000}},
          check_fooling_set};
}

}  // namespace attest
