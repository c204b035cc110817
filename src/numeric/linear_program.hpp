#pragma once

#include <optional>

#include "numeric/linear_algebra.hpp"

namespace attest {

/// Each row (b, a₁, a₂, …) says that b + a·x is at least 0, or exactly 0.
struct LinearProgram {
  RationalMatrix inequalities;
  RationalMatrix equalities;
  /// The coefficients of x, which must be bounded below on the feasible set.
  RationalVector objective;
};

/// An exact minimiser, or nothing if no x is feasible.
std::optional<RationalVector> minimise(const LinearProgram& program);

}  // namespace attest
