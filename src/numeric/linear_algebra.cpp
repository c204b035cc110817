#include "numeric/linear_algebra.hpp"

namespace attest {

std::vector<std::size_t> reduce_rows(RationalMatrix& matrix) {
  std::vector<std::size_t> pivots;
  const std::size_t columns = matrix.empty() ? 0 : matrix[0].size();
  for (std::size_t column = 0; column < columns; ++column) {
    std::size_t found = pivots.size();
    while (found < matrix.size() && matrix[found][column] == 0) ++found;
    if (found == matrix.size()) continue;
    RationalVector& pivot_row = matrix[pivots.size()];
    std::swap(pivot_row, matrix[found]);
    const Rational pivot = pivot_row[column];
    for (std::size_t j = column; j < columns; ++j) pivot_row[j] /= pivot;
    for (RationalVector& row : matrix) {
      if (&row == &pivot_row || row[column] == 0) continue;
      const Rational factor = row[column];
      for (std::size_t j = column; j < columns; ++j) row[j] -= factor * pivot_row[j];
    }
    pivots.push_back(column);
  }
  return pivots;
}

std::optional<RationalVector> solve(RationalMatrix square, const RationalVector& target) {
  for (std::size_t i = 0; i < square.size(); ++i) square[i].push_back(target[i]);
  const std::vector<std::size_t> pivots = reduce_rows(square);
  if (pivots.size() < square.size() || pivots.back() == square.size()) return {};
  RationalVector solution;
  for (const RationalVector& row : square) solution.push_back(row.back());
  return solution;
}

}  // namespace attest
