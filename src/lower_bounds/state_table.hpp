#pragma once

#include "attest/lower_bounds/adversaries.hpp"

namespace attest {

using Moves = std::vector<std::vector<std::size_t>>;

/// The first `columns` entries of each row, as next states. Throws InputError at any that is not.
Moves read_moves(const NumberTable& table, std::size_t columns);

/// Throws InputError unless every row has `columns` moves, each to a row.
void require_moves(const Moves& moves, std::size_t columns);

std::size_t state_after(const Moves& moves, const Input& input, std::size_t start = 0);

}  // namespace attest
