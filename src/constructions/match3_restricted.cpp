// Remark 1. If x_1 = 1, row 1 of match3 asks whether any x_i + x_j + 1 is 0. Layer 1 is match2 with
// the query turned by one step, and flags each such i. Layer 2 takes the maximum of the flags.
#include "constructions/disjointness_gadget.hpp"
#include "constructions/matching.hpp"

namespace attest {
namespace {

Built build_match3_restricted(const Arguments& arguments) {
  const std::size_t length = arguments.whole("N");
  const std::size_t modulus = arguments.whole("M");
  const DisjointnessGadget gadget(length, modulus);
  const Expr c = match_temperature(arguments);

  Claim claim = std::get<Claim>(
      build("match2", {{"N", arguments.text("N")}, {"M", arguments.text("M")}}).subject);
  const Angle step(1, modulus);
  // The blank's query is the bias alone, which scores every token −c, so it raises no flag.
  std::get<Attention>(claim.model.layers[0].mixer).heads[0].query = {
      {{c * step.cos, -c * step.sin, 0}, {c * step.sin, c * step.cos, 0}, zeros(3)}, {0, 0, c}};
  const Head any_flag{.query = {{zeros(1)}, {c}}, .keys = {pick(1, {0})}, .values = {pick(1, {0})}};
  claim.model.layers.push_back({Attention{{any_flag}}, {match_threshold(coordinate(0))}});
  claim.task = {
      length, Exists{2, {tokens_sum_to_zero(2, modulus)}}, {1}, {.allowed = gadget.choices}};
  return {std::move(claim)};
}

}  // namespace

Recipe match3_restricted_recipe() {
  return {"match3-restricted",
          "Remark 1",
          "row 1 of match3 on the inputs of Theorem 7's lower bound, in two layers",
          "depth 2, 1 head of order 2, constant m",
          {length_parameter(7, 1000), modulus_parameter(8, 10'000), temperature_parameter()},
          build_match3_restricted};
}

}  // namespace attest
