// Theorem 20. The pairs j ≤ k are split into batches, one for each layer. A layer broadcasts its
// batch's tokens to every row, and the MLP tests them against the row's own token.
#include <set>

#include "constructions/matching.hpp"

namespace attest {
namespace {

/// The positions j, k, j′, k′, … of a batch's pairs. Each names one slot.
using Batch = std::vector<std::size_t>;

std::vector<Batch> batches_of_pairs(std::size_t length, std::size_t pairs) {
  std::vector<Batch> batches;
  for (std::size_t j = 1; j <= length; ++j) {
    for (std::size_t k = j; k <= length; ++k) {
      if (batches.empty() || batches.back().size() == 2 * pairs) batches.emplace_back();
      batches.back().insert(batches.back().end(), {j, k});
    }
  }
  return batches;
}

/// After these come the slots that a token writes, and then the slots that attention fills.
enum DeepCoordinate : std::size_t { kOwnToken, kOwnPosition, kFlag, kInBatch, kFirstSlot };

Vector stream_before(const Batch& batch, std::size_t slots, const Expr& x, const Expr& position,
                     const Expr& flag) {
  const std::size_t senders = std::set(batch.begin(), batch.end()).size();
  Vector stream{x, position, flag};
  stream.resize(kFirstSlot + 2 * slots, 0);
  for (std::size_t slot = 0; slot < batch.size(); ++slot) {
    const Expr is_named = position == batch[slot];
    stream[kInBatch] = max(stream[kInBatch], is_named);
    stream[kFirstSlot + slot] = is_named * x * senders;
  }
  return stream;
}

Built build_match3_deep(const Arguments& arguments) {
  const std::size_t length = arguments.whole("N");
  const std::size_t modulus = arguments.whole("M");
  const std::vector<Batch> batches = batches_of_pairs(length, arguments.whole("pairs"));
  const std::size_t slots = batches[0].size();
  const std::size_t width = kFirstSlot + 2 * slots;
  require_modest_size(width * (4 * length * modulus + width * batches.size()));
  const Expr c = temperature_or(arguments, ceil(ln(8 * length * modulus)));

  Affine broadcast{Matrix(width, zeros(width))};
  for (std::size_t slot = kFirstSlot; slot < kFirstSlot + slots; ++slot) {
    broadcast.weights[slot + slots][slot] = 1;
  }
  const Head head{
      .query = {{zeros(width)}, {c}}, .keys = {pick(width, {kInBatch})}, .values = {broadcast}};

  const auto embed = [&](Token x, std::size_t i) {
    return stream_before(batches[0], slots, x, i, 0);
  };
  Model model{Embedding::of_tokens_and_positions(modulus, length, embed), {}};
  const Expr x = coordinate(kOwnToken);
  const auto received = [&](std::size_t slot) {
    return round(coordinate(kFirstSlot + slots + slot));
  };
  for (std::size_t layer = 0; layer < batches.size(); ++layer) {
    Expr flag = coordinate(kFlag);
    for (std::size_t slot = 0; slot < batches[layer].size(); slot += 2) {
      flag = max(flag, mod(x + received(slot) + received(slot + 1), modulus) == 0);
    }
    model.layers.push_back(
        {Attention{{head}, true},
         layer + 1 == batches.size()
             ? Vector{flag}
             : stream_before(batches[layer + 1], slots, x, coordinate(kOwnPosition), flag)});
  }
  return {Claim{std::move(model), {length, Exists{2, {tokens_sum_to_zero(2, modulus)}}}}};
}

}  // namespace

Recipe match3_deep_recipe() {
  return {"match3-deep",
          "Theorem 20",
          "match3 by ordinary attention, trading width for depth",
          "depth O(N²/m), 1 head of order 2, width m, O(log M) bits",
          {length_parameter(4, 64),
           modulus_parameter(5, 10'000),
           {"pairs", Parameter::Kind::whole, "2", "pairs that each layer tests", 1, 1'000'000},
           temperature_parameter("temperature; ⌈ln(8NM)⌉ by default")},
          build_match3_deep};
}

}  // namespace attest
