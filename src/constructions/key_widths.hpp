#pragma once

#include "attest/constructions/construction.hpp"

namespace attest {

/// The first widths, among 8, 16, 32, … for random keys and 2^k − 1 for Hadamard's, at which each
/// thing holds. Empty if it does at no width within the limits.
struct KeyWidths {
  /// The unrounded unit is certified.
  std::optional<std::size_t> works;
  std::optional<std::size_t> leak_at_most_half;
  std::optional<std::size_t> delta_at_most_quarter;
  std::string limit;
};

/// Throws InputError unless they are qsa-rip and its parameters, without m or a key file.
KeyWidths key_widths(const std::string& name, const NamedValues& parameters,
                     const Options& options);

}  // namespace attest
