// A head's softmax mean in doubles, under a proved error bound.
//
// Each cell gives terms (w, r, w·v): its true weight W is within r of w, and its true value is
// within ρ of v. Let D, R and S be their sums over a row's n cells, and let the values lie in a
// range of width `span` and magnitude `size`. Then the true mean is within
//     ρ + span·R/(D − R)        of the real number S/D,
// since Σ W·v/Σ W − S/D = Σ (W − w)(v − S/D)/Σ W. Terms are only ever added, so the computed D and
// S are within about n·2^-53·D and n·2^-53·D·size of the real ones.
#pragma once

#include <vector>

#include "kernel/fast_cells.hpp"

namespace attest {

/// The part of the bound that does not depend on R. The last term covers underflow: a weight is at
/// least 2^-866, so a product w·v that loses 2^-1074 moves that cell's value by at most 2^-208.
inline double fixed_error(double rounding_error, double size, double uncertainty) {
  return 1.01 * uncertainty + rounding_error * size + 0x1p-200;
}

class FastHead {
 public:
  /// `most_bytes` caps the table of terms.
  FastHead(const StoredModel& model, Wire head, const FastStore& store, const Frame& frame,
           const Streams& input, std::size_t most_bytes);

  [[nodiscard]] const FastCells& cells() const { return cells_; }

  /// Encloses the active coordinates of the row's mean, or returns false. For each input, call it
  /// for every row that can have changed, since it keeps partial sums from the last one.
  bool mean(std::size_t row, FastInterval* output) {
    if (sees_one_cell_) return only_value(row, output);
    return (cells_.has_keys() && divide((this->*add_stages_)(row), ranges_, output)) ||
           mean_without_table(row, output);
  }

  /// As mean(), for a head with one active coordinate, into means[row] for a range of rows.
  bool lone_means(std::size_t first, std::size_t end, FastInterval* means);

 private:
  struct ValueRange {
    double lowest = kInfinity;
    double highest = -kInfinity;
    double uncertainty = 0;
    double span = 0;
    double fixed_error = 0;
  };

  template <class Ranges>
  [[gnu::always_inline]] static bool divide(const double* sums, const Ranges& ranges,
                                            FastInterval* output) {
    // Each test fails on NaN too. With R ≤ D/4, R/(D − R) is below 1.34·R/D, and the factor 1.5
    // leaves room for the roundings in R, in D and in the radius.
    if (!(sums[0] > 0x1p-600 && sums[0] < 0x1p950 && 4 * sums[1] <= sums[0])) return false;
    const double inverse = 1 / sums[0];
    const double doubt = 1.5 * sums[1] * inverse;
    for (std::size_t d = 0; d < ranges.size(); ++d) {
      const ValueRange& range = ranges[d];
      const double middle = sums[d + 2] * inverse;
      const double radius = doubt * range.span + range.fixed_error;
      if (!(std::abs(middle) + radius < kInfinity)) return false;
      output[d] = {std::max(middle - radius, range.lowest),
                   std::min(middle + radius, range.highest)};
    }
    return true;
  }

  /// Cells that differ only in their last key lie side by side, which keeps a row's in the cache.
  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
    const unsigned low_bits = cells_.id_bits();
    const std::uint64_t start = (key >> low_bits) * kHashMultiplier >> 40U;
    return (start + (key & ((std::uint64_t{1} << low_bits) - 1))) & last_slot_;
  }

  [[nodiscard]] std::uint64_t pair_key(std::size_t row, std::size_t cell) const {
    return std::uint64_t{input_->ids[row]} << cells_.id_bits() |
           input_->ids[cells_.plan().tuple(0)[cell]];
  }
  [[nodiscard]] double count_of_cell(std::size_t cell) const {
    return frame_->weighted ? cells_.count(cell) : 1;
  }

  template <std::size_t kStride, bool kPlainPair>
  const double* add_stages(std::size_t row);
  [[gnu::always_inline]] inline bool add_known_pairs(std::size_t row);
  const double* fill(std::size_t row, std::size_t cell, std::uint64_t key);
  bool write_terms(std::size_t row, std::size_t cell, double shift, double* terms);
  double largest_score(std::size_t row);
  bool mean_without_table(std::size_t row, FastInterval* output);
  bool only_value(std::size_t row, FastInterval* output);
  void resize_table(unsigned bits);

  const Frame* frame_;
  const Streams* input_;
  FastCells cells_;
  bool sees_one_cell_;  // in every row, which makes the head an affine map
  std::size_t stride_;  // w, r, and w·v for each active coordinate
  double rounding_;     // relative to the size of the values
  std::vector<ValueRange> ranges_;
  /// Weights are e^(score − shift), with one shift for each row id. Any shift is sound.
  std::vector<double> shifts_;
  /// A direct-mapped table: each entry is a cell's key and then its terms.
  std::vector<double> table_;
  unsigned table_bits_ = 0;
  std::size_t last_slot_ = 0;
  std::size_t most_table_bytes_;
  std::size_t fills_ = 0;
  std::vector<double> partial_sums_;  // by row and stage
  std::vector<double> scratch_;
  const double* (FastHead::*add_stages_)(std::size_t);
};

}  // namespace attest
