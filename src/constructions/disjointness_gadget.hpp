#pragma once

#include <vector>

#include "attest/model/task.hpp"

namespace attest {

/// Theorem 7's inputs, repaired. With n = ⌊(N − 1)/2⌋, position 1 + k holds Alice's k-th token or
/// 1, position 1 + n + k holds Bob's or 1, and every other position holds 1. Row 1 has a match
/// exactly if, for some k, both hold theirs.
struct DisjointnessGadget {
  /// Throws InputError if N or M is too small for that to be so.
  DisjointnessGadget(std::size_t length, std::size_t modulus);

  /// For each position: 1, and then the token that stands for a set bit, if it has one.
  std::vector<std::vector<Token>> choices;
  std::size_t bits;
};

}  // namespace attest
