#include "numeric/linear_algebra.hpp"

#include <algorithm>

namespace attest {

OverDenominator over_one_denominator(const RationalVector& numbers) {
  OverDenominator scaled{{}, 1};
  for (const Rational& each : numbers)
    scaled.denominator = lcm(scaled.denominator, denominator(each));
  scaled.numerators.reserve(numbers.size());
  for (const Rational& each : numbers) {
    scaled.numerators.push_back(scaled.denominator / denominator(each) * numerator(each));
  }
  return scaled;
}

// Bareiss's elimination. Every entry stays a minor, so each division is exact and needs no gcd.
std::vector<std::size_t> reduce_rows(RationalMatrix& matrix, const std::function<void()>& on_step) {
  std::vector<std::vector<Integer>> rows;
  for (const RationalVector& row : matrix) rows.push_back(over_one_denominator(row).numerators);
  std::vector<std::size_t> pivots;
  Integer last_pivot = 1;
  const std::size_t columns = matrix.empty() ? 0 : matrix[0].size();
  for (std::size_t column = 0; column < columns; ++column) {
    const auto top = rows.begin() + std::ssize(pivots);
    const auto found =
        std::find_if(top, rows.end(), [&](const auto& row) { return row[column] != 0; });
    if (found == rows.end()) continue;
    std::iter_swap(top, found);
    for (std::vector<Integer>& row : rows) {
      if (&row == &*top) continue;
      if (on_step) on_step();
      const Integer factor = row[column];
      for (std::size_t j = 0; j < columns; ++j) {
        auto* entry = row[j].backend().data();
        mpz_mul(entry, entry, (*top)[column].backend().data());
        mpz_submul(entry, factor.backend().data(), (*top)[j].backend().data());
        mpz_divexact(entry, entry, last_pivot.backend().data());
      }
    }
    last_pivot = (*top)[column];
    pivots.push_back(column);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < columns; ++j) matrix[i][j] = Rational(rows[i][j]) / last_pivot;
  }
  return pivots;
}

std::optional<RationalVector> solve(RationalMatrix square, const RationalVector& target,
                                    const std::function<void()>& on_step) {
  for (std::size_t i = 0; i < square.size(); ++i) square[i].push_back(target[i]);
  const std::vector<std::size_t> pivots = reduce_rows(square, on_step);
  if (pivots.size() < square.size() || pivots.back() == square.size()) return {};
  RationalVector solution;
  for (const RationalVector& row : square) solution.push_back(row.back());
  return solution;
}

NullSpace::NullSpace(RationalMatrix matrix, const std::function<void()>& on_step)
    : reduced_(std::move(matrix)), pivots_(reduce_rows(reduced_, on_step)) {
  for (std::size_t column = 0; column < reduced_.at(0).size(); ++column) {
    if (!std::ranges::binary_search(pivots_, column)) free_columns_.push_back(column);
  }
}

RationalVector NullSpace::basis_vector(std::size_t index) const {
  const std::size_t column = free_columns_.at(index);
  RationalVector vector(reduced_[0].size());
  vector[column] = 1;
  for (std::size_t row = 0; row < pivots_.size(); ++row)
    vector[pivots_[row]] = -reduced_[row][column];
  return vector;
}

}  // namespace attest
