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

/// Throws InputError unless key_widths() is about this construction.
void require_key_widths(const std::string& construction);

/// `parameters` are those of qsa-rip, without m or a key file.
KeyWidths key_widths(const NamedValues& parameters, const Options& options);

}  // namespace attest
