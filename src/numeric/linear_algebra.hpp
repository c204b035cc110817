#pragma once

#include <optional>
#include <vector>

#include "attest/numeric/rational.hpp"

namespace attest {

using RationalVector = std::vector<Rational>;
using RationalMatrix = std::vector<RationalVector>;

/// Brings the matrix to reduced row echelon form. Returns the pivot column of each nonzero row.
std::vector<std::size_t> reduce_rows(RationalMatrix& matrix);

/// The x with square·x = target, or nothing if the matrix is singular.
std::optional<RationalVector> solve(RationalMatrix square, const RationalVector& target);

}  // namespace attest
