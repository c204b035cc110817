// Tuning where c only multiplies the scores. A witness then refutes a whole range of temperatures:
// if it fails with each cell at the end of the range that suits it best, it fails at every one.
#pragma once

#include <cstdint>

#include "attest/precision/tune.hpp"

namespace attest {

/// Its claim has one softmax head, whose cells have the values 0 and 1, and an MLP that never
/// falls. In any fixed point that holds c, its scores are c times those at c = 1, and no more
/// changes.
struct ScaledFamily {
  Family family;

  Subject operator()(const Rational& c) const { return family(c); }
};

/// Without `max_bits`, it searches as far as suits the family.
TunedResult tune_up_to(const Family& family, const Options& options, std::optional<long> max_bits);

/// A k from `first` to `end`, such that every c = j·2^−F with first ≤ j < k is proved to fail.
std::uint64_t skip_failing_temperatures(const Family& family, long fraction_bits,
                                        std::uint64_t first, std::uint64_t end,
                                        const Options& options);

inline constexpr long kMostTunedBits = 40;

}  // namespace attest
