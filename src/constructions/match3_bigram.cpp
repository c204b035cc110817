// Theorem 8. Layer 1 fetches each token's right neighbour, by positions on a circle. Layer 2 is
// match2 between a token and the sums of neighbours.
#include "constructions/matching.hpp"

namespace attest {
namespace {

Built build_match3_bigram(const Arguments& arguments) {
  const std::size_t length = arguments.whole("N");
  const std::size_t modulus = arguments.whole("M");
  require_modest_size(6 * length * modulus);
  const std::size_t finest = std::max(modulus, length + 1);
  const Expr c = temperature_or(arguments, finest * finest * ln(6 * length));

  enum : std::size_t { kToken, kHereCos, kHereSin, kNextCos, kNextSin, kNeighbour, kWidth };
  std::vector<Angle> points;
  for (std::size_t position = 0; position <= length + 1; ++position) {
    points.emplace_back(position, length + 1);
  }
  Embedding embedding =
      Embedding::of_tokens_and_positions(modulus, length, [&](Token x, std::size_t i) {
        return Vector{x, points[i].cos, points[i].sin, points[i + 1].cos, points[i + 1].sin, 0};
      });
  embedding.blank = one_hot(kWidth, kHereCos);
  Affine copy_token{Matrix(kWidth, zeros(kWidth))};
  copy_token.weights[kNeighbour][kToken] = 1;
  const Head fetch{.query = pick(kWidth, {kNextCos, kNextSin}, c),
                   .keys = {pick(kWidth, {kHereCos, kHereSin})},
                   .values = {copy_token}};

  std::map<Rational, Expr> cosines;
  std::map<Rational, Expr> sines;
  for (std::size_t residue = 0; residue < modulus; ++residue) {
    const Angle angle(residue, modulus);
    cosines[residue] = angle.cos;
    sines[residue] = angle.sin;
  }
  const Expr x = round(coordinate(kToken));
  const Expr next = round(coordinate(kNeighbour));
  const Expr is_token = x > 0;
  const Expr has_bigram = is_token * (next > 0);
  const Expr own = mod(x, modulus);
  const Expr pair = mod(x + next, modulus);
  enum : std::size_t { kCos, kSin, kIsToken, kPairCos, kPairSin, kHasBigram, kAngles };
  const Vector angles{
      is_token * lookup(own, cosines),    is_token * lookup(own, sines),    is_token,
      has_bigram * lookup(pair, cosines), has_bigram * lookup(pair, sines), has_bigram};

  const Head match{.query = pick(kAngles, {kCos, kSin, kIsToken}, c),
                   .keys = {{{one_hot(kAngles, kPairCos), one_hot(kAngles, kPairSin, -1),
                              one_hot(kAngles, kIsToken, -1)}}},
                   .values = {pick(kAngles, {kHasBigram})}};
  return {Claim{
      {std::move(embedding),
       {{Attention{{fetch}, true}, angles},
        {Attention{{match}}, {match_threshold(coordinate(0))}}}},
      {length, Exists{2, {position_at(2) == position_at(1) + 1, tokens_sum_to_zero(2, modulus)}}}}};
}

}  // namespace

Recipe match3_bigram_recipe() {
  return {"match3-bigram",
          "Theorem 8",
          "match3 where j and k are neighbours, in two ordinary layers",
          "depth 2, 1 head of order 2, m = 3, O(log M) bits",
          {length_parameter(4, 1000), modulus_parameter(5, 10'000),
           temperature_parameter("temperature of both layers; max(M, N+1)²·ln(6N) by default")},
          build_match3_bigram};
}

}  // namespace attest
