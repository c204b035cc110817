#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "attest/numeric/rational.hpp"

namespace attest {

using RationalVector = std::vector<Rational>;
using RationalMatrix = std::vector<RationalVector>;

struct OverDenominator {
  std::vector<Integer> numerators;
  Integer denominator;
};

/// Over their least common denominator.
OverDenominator over_one_denominator(const RationalVector& numbers);

/// Brings the matrix to reduced row echelon form. Returns the pivot column of each nonzero row.
/// `on_step` may throw to cancel.
std::vector<std::size_t> reduce_rows(RationalMatrix& matrix,
                                     const std::function<void()>& on_step = {});

/// The x with square·x = target, or nothing if the matrix is singular.
std::optional<RationalVector> solve(RationalMatrix square, const RationalVector& target,
                                    const std::function<void()>& on_step = {});

/// The vectors that a matrix with at least one row sends to zero.
class NullSpace {
 public:
  explicit NullSpace(RationalMatrix matrix, const std::function<void()>& on_step = {});

  /// Its dimension.
  [[nodiscard]] std::size_t size() const { return free_columns_.size(); }
  /// It has at most one more nonzero entry than the matrix's rank.
  [[nodiscard]] RationalVector basis_vector(std::size_t index) const;

 private:
  RationalMatrix reduced_;
  std::vector<std::size_t> pivots_;
  std::vector<std::size_t> free_columns_;
};

}  // namespace attest
