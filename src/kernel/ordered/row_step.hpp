#pragma once

#include "kernel/ordered/workbench.hpp"

namespace attest::ordered {

/// Any step but a head. Its vector follows from a few ids, so it is looked up. At first an affine
/// map or a sum is computed in doubles, and anything else by the plain evaluator.
class RowStep {
 public:
  RowStep(Workbench& bench, Wire wire);

  [[nodiscard]] const std::vector<Wire>& reads() const { return reads_; }
  [[nodiscard]] bool reads_token() const { return recurs_ || reads_position(); }
  [[nodiscard]] bool reads_position() const;
  /// A recurrence reads its own wire in the row before.
  [[nodiscard]] bool recurs() const { return recurs_; }

  /// What it reads must be in the columns.
  Id result(std::size_t row);
  [[nodiscard]] std::size_t bytes() const;

 private:
  Id computed(std::size_t row);
  std::vector<double> image(const StoredAffine& map, const Values& biases, std::size_t row);
  void convert(const StoredAffine& map, const Values& biases);
  [[nodiscard]] std::vector<double> added_up(std::size_t row) const;
  std::vector<double> by_plain(std::size_t row);

  Workbench* bench_;
  Wire wire_;
  const Step* step_;
  std::vector<Wire> reads_;
  bool recurs_;
  JoinedColumns inputs_;
  WordPool with_row_before_;
  std::vector<Id> results_;  // by key
  SparseAffine<double> map_;
};

}  // namespace attest::ordered
