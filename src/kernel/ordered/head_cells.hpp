#pragma once

#include "kernel/ordered/member_trees.hpp"
#include "kernel/ordered/workbench.hpp"
#include "model/arithmetic/calculators.hpp"

namespace attest::ordered {

/// What a head takes from the plain evaluator, once each: its cells and its exponentials.
class HeadCells {
 public:
  HeadCells(Workbench& bench, Wire wire);

  void allow_members(std::size_t count) { trees_.allow_members(count); }

  /// All that the row sees, in order. Cells with the same score and value are one.
  std::span<const Id> of_row(std::size_t row, Id query, std::span<const Seen> seen);
  [[nodiscard]] double score(Id cell) const { return numbers_[cell - kFirstCell].back(); }
  [[nodiscard]] const double* value(Id cell) const { return numbers_[cell - kFirstCell].data(); }
  /// In any other coordinate, the value of every known cell is 0.
  [[nodiscard]] const std::vector<std::size_t>& used_coordinates() const { return used_; }

  double exponential(double exponent);
  [[nodiscard]] std::size_t bytes() const;

 private:
  static constexpr Id kFirstCell = MemberTrees::kUnknown + 1;

  Id new_cell(std::size_t row);

  Workbench* bench_;
  Wire wire_;
  const StoredHead* head_;
  std::size_t width_;
  std::unique_ptr<OrderedCalculator> calculator_;

  MemberTrees trees_;
  std::vector<Id> roots_;       // by query
  VectorPool<double> numbers_;  // a cell's value, and then its score
  std::vector<std::size_t> used_;
  WordPool exponents_;
  std::vector<std::optional<double>> exponentials_;
  std::vector<Id> tuple_;  // the rows of the cell that is being visited
  std::vector<Id> of_row_;
};

}  // namespace attest::ordered
