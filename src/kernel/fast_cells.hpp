#pragma once

#include <optional>
#include <vector>

#include "kernel/fast_store.hpp"
#include "kernel/frame.hpp"
#include "kernel/tuple_plan.hpp"

namespace attest {

/// Encloses the score and the value of any one cell of a head.
class FastCells {
 public:
  FastCells(const StoredModel& model, Wire head, const FastStore& store, const Frame& frame,
            const Streams& input);

  [[nodiscard]] const TuplePlan& plan() const { return plan_; }
  /// The coordinates of the value that are not always zero. Values hold only these.
  [[nodiscard]] const std::vector<std::size_t>& active() const { return active_; }

  /// Whether some row sees a later one.
  [[nodiscard]] bool looks_ahead() const { return looks_ahead_; }
  /// Whether each row sees itself alone.
  [[nodiscard]] bool is_one_a_row() const { return is_one_a_row_; }

  [[nodiscard]] std::size_t arity() const { return arity_; }
  /// Bounds the effect of double rounding on a mean, relative to the size of the values. Each of
  /// its two sums takes one rounding for each cell, up to two for each key in a count, and a few
  /// more for the products, the quotient and the ends. This is twice their total.
  [[nodiscard]] double rounding_error() const {
    return 0x1p-51 *
           (std::pow(frame_->blank_row + 1, arity_) + 2 * static_cast<double>(arity_) + 8);
  }

  /// Nothing if κ's output is in doubt.
  std::optional<FastInterval> score(std::size_t row, std::size_t cell);
  /// Call score() first.
  [[nodiscard]] FastInterval value(std::size_t cell, std::size_t coordinate) const;

  /// Whether key() can tell cells apart. It cannot when there are too many ids for 63 bits.
  [[nodiscard]] bool has_keys() const { return input_->pool.size() <= most_ids_; }
  /// Whether the ids of a row and of one key are all that a cell depends on.
  [[nodiscard]] bool is_plain_pair() const { return arity_ == 1 && extra_bits_ == 0; }
  [[nodiscard]] unsigned id_bits() const { return id_bits_; }

  /// Cells with one key have one score and one value.
  [[nodiscard]] std::uint64_t key(std::size_t row, std::size_t cell) const {
    const TuplePlan::Member* members = plan_.tuple(cell);
    std::uint64_t key = input_->ids[row];
    for (std::size_t t = 0; t < arity_; ++t) key = key << id_bits_ | input_->ids[members[t]];
    if (!bias_of_cell_.empty()) key = key << bias_bits_ | bias_of_cell_[cell];
    for (const Variable& edge : edges_)
      key = key << 1U | (is_present(edge, row, members) ? 1U : 0U);
    return key;
  }

  /// How many cells this one stands for.
  [[nodiscard]] double count(std::size_t cell) const {
    double count = 1;
    for (std::size_t t = 0; t < arity_; ++t) count *= frame_->counts[plan_.tuple(cell)[t]];
    return count;
  }

  [[nodiscard]] std::size_t bytes() const { return projections_.size() * sizeof(FastInterval); }

 private:
  [[nodiscard]] bool is_present(const Variable& edge, std::size_t row,
                                const TuplePlan::Member* members) const;
  void list_age_biases(const std::map<long, Enclosure>& age_bias);
  [[nodiscard]] const FastInterval* projection(std::size_t row) const {
    return projections_.data() + input_->ids[row] * projection_size_;
  }

  const FastStore* store_;
  const Frame* frame_;
  const Streams* input_;
  std::size_t arity_;
  std::size_t key_width_;
  TuplePlan plan_;
  bool looks_ahead_ = false;
  bool is_one_a_row_ = false;
  FastInterval scale_;
  std::vector<std::size_t> active_;
  FastAffine projector_;  // the query, then each key, then each value
  std::size_t projection_size_ = 0;
  FastValues projections_;  // by id
  Id projected_ = 0;
  FastValues biases_;
  std::vector<std::uint32_t> bias_of_cell_;
  std::optional<FastMachine> kappa_;
  std::vector<Variable> edges_;
  unsigned bias_bits_ = 0;
  std::size_t extra_bits_ = 0;
  unsigned id_bits_ = 0;
  Id most_ids_ = 0;
};

}  // namespace attest
