// Reductions with the step that the errata vary left open.
#pragma once

#include "lower_bounds/instances.hpp"

namespace attest {

/// Theorem 4. `member` gives the position that Alice asks for with her k-th bit.
Instances averaging_gadget(std::size_t subset_size,
                           const std::function<std::size_t(std::size_t k, bool bit)>& member);
std::size_t repaired_member(std::size_t k, bool bit);

/// Theorem 7. Each position holds its first choice, or its second if its bit is set.
Instances match3_gadget(const std::vector<std::vector<Token>>& choices, std::size_t modulus,
                        bool positions_may_repeat);

/// Theorems 21 and 23. Blocks of `side` nodes count from 1.
struct CycleGadget {
  std::size_t steps;
  std::size_t blocks;
  bool symmetric;
  /// From the first block to the second: a_ij joins i to j, and b_ij joins j to i.
  std::pair<std::size_t, std::size_t> alice;
  std::pair<std::size_t, std::size_t> bob;
  std::vector<std::pair<std::size_t, std::size_t>> matchings;

  static CycleGadget cycle5();
  static CycleGadget directed_cycle3();

  /// Bit j − 1 of entry i − 1 is the edge from i to j.
  [[nodiscard]] std::vector<std::uint64_t> graph(std::size_t side, Bits a, Bits b) const;
  [[nodiscard]] Instances instances(std::size_t side) const;
};

}  // namespace attest
