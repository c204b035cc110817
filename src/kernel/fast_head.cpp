#include "kernel/fast_head.hpp"

#include <array>

namespace attest {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::uint64_t kNoKey = ~std::uint64_t{0};

std::uint64_t key_at(const double* entry) {
  std::uint64_t key = 0;
  std::memcpy(&key, entry, sizeof key);
  return key;
}

void set_key(double* entry, std::uint64_t key) { std::memcpy(entry, &key, sizeof key); }

}  // namespace

FastHead::FastHead(const StoredModel& model, Wire head, const FastStore& store, const Frame& frame,
                   const Streams& input, std::size_t most_bytes)
    : frame_(&frame),
      input_(&input),
      cells_(model, head, store, frame, input),
      sees_one_cell_(cells_.is_one_a_row()),
      stride_(cells_.active().size() + 2),
      rounding_(cells_.rounding_error()),
      ranges_(cells_.active().size()),
      most_table_bytes_(most_bytes),
      partial_sums_((frame.blank_row + 1) * (frame.blank_row + 1) * stride_),
      scratch_(2 * stride_),
      add_stages_(&FastHead::add_stages<0, false>) {
  const bool plain_pair = cells_.is_plain_pair() && !frame.weighted;
  if (stride_ == 3) add_stages_ = &FastHead::add_stages<3, false>;
  if (plain_pair) add_stages_ = &FastHead::add_stages<0, true>;
  resize_table(6);
}

void FastHead::resize_table(unsigned bits) {
  table_bits_ = bits;
  last_slot_ = (std::size_t{1} << bits) - 1;
  fills_ = 0;
  table_.resize((stride_ + 1) << bits);
  for (std::size_t at = 0; at < table_.size(); at += stride_ + 1) set_key(&table_[at], kNoKey);
}

/// A kStride of 0 means any. Fixing it keeps the sums in registers.
template <std::size_t kStride, bool kPlainPair>
const double* FastHead::add_stages(std::size_t row) {
  const std::size_t stride = kStride != 0 ? kStride : stride_;
  const std::size_t changed = input_->first_changed;
  const bool kept = row < changed || (row == frame_->blank_row && changed > 0);
  std::size_t stage = kept ? changed + 1 : 0;
  double* saved = partial_sums_.data() + (row * (frame_->blank_row + 1) + stage) * stride;

  std::array<double, kStride> fixed_sums{};
  double* sums = kStride != 0 ? fixed_sums.data() : scratch_.data();
#pragma GCC unroll 3
  for (std::size_t k = 0; k < stride; ++k) sums[k] = kept ? (saved - stride)[k] : 0;

  const std::uint32_t* starts = cells_.plan().stage_starts(row);
  for (const std::size_t last = frame_->rows; stage <= last; ++stage, saved += stride) {
    for (std::size_t cell = starts[stage]; cell < starts[stage + 1]; ++cell) {
      const std::uint64_t key = kPlainPair ? pair_key(row, cell) : cells_.key(row, cell);
      const double* entry = &table_[slot_of(key) * (stride + 1)];
      const double* terms = key_at(entry) == key ? entry + 1 : fill(row, cell, key);
      const double count = kPlainPair ? 1 : count_of_cell(cell);
#pragma GCC unroll 3
      for (std::size_t k = 0; k < stride; ++k) sums[k] += count * terms[k];
    }
#pragma GCC unroll 3
    for (std::size_t k = 0; k < stride; ++k) saved[k] = sums[k];
  }
  return saved - stride;
}

/// add_stages() for its commonest case, where a stage has at most one cell. It gives up at a cell
/// that is not in the table, which keeps all else in registers.
bool FastHead::add_known_pairs(std::size_t row) {
  const std::size_t changed = input_->first_changed;
  const std::size_t stages = frame_->rows + 1;
  const std::uint32_t* starts = cells_.plan().stage_starts(row);
  const bool kept = row < changed || (row == frame_->blank_row && changed > 0);
  std::size_t stage = kept ? changed + 1 : 0;
  double* saved = partial_sums_.data() + (row * (frame_->blank_row + 1) + stage) * 3;
  double weight = kept ? saved[-3] : 0;
  double radius = kept ? saved[-2] : 0;
  double product = kept ? saved[-1] : 0;
  const Id* ids = input_->ids.data();
  const TuplePlan::Member* members = cells_.plan().tuple(0);
  const std::uint64_t row_key = std::uint64_t{ids[row]} << cells_.id_bits();
  const std::size_t row_slot = slot_of(row_key);
  const std::size_t last_slot = last_slot_;
  const double* table = table_.data();
  for (; stage < stages; ++stage, saved += 3) {
    if (starts[stage] != starts[stage + 1]) {
      const Id id = ids[members[starts[stage]]];
      const double* entry = table + ((row_slot + id) & last_slot) * 4;
      if (key_at(entry) != (row_key | id)) return false;
      weight += entry[1];
      radius += entry[2];
      product += entry[3];
    }
    saved[0] = weight;
    saved[1] = radius;
    saved[2] = product;
  }
  return true;
}

/// All sums come before any quotient, so that the processor can overlap the rows.
bool FastHead::lone_means(std::size_t first, std::size_t end, FastInterval* means) {
  if (sees_one_cell_ || !cells_.has_keys() || !cells_.is_plain_pair() || frame_->weighted) {
    while (first < end && mean(first, means + first)) ++first;
    return first == end;
  }
  for (std::size_t row = first; row < end; ++row) {
    if (!add_known_pairs(row)) (this->*add_stages_)(row);
  }
  const double* totals = partial_sums_.data() + frame_->rows * 3;
  const std::size_t row_size = (frame_->blank_row + 1) * 3;
  const std::array range{ranges_[0]};  // it covers every cell in these sums
  for (std::size_t row = first; row < end; ++row) {
    if (!divide(totals + row * row_size, range, means + row) &&
        !mean_without_table(row, means + row))
      return false;
  }
  return true;
}

const double* FastHead::fill(std::size_t row, std::size_t cell, std::uint64_t key) {
  const Id id = input_->ids[row];
  if (id >= shifts_.size()) shifts_.resize(input_->pool.size(), kNotANumber);
  if (std::isnan(shifts_[id])) shifts_[id] = largest_score(row);
  // Collisions count as fills, so the table grows until they are rare or it reaches its cap.
  if (++fills_ > (std::size_t{1} << table_bits_) / 4 &&
      2 * table_.size() * sizeof(double) <= most_table_bytes_) {
    resize_table(table_bits_ + 1);
  }
  double* entry = &table_[slot_of(key) * (stride_ + 1)];
  set_key(entry, write_terms(row, cell, shifts_[id], entry + 1) ? key : kNoKey);
  return entry + 1;
}

bool FastHead::write_terms(std::size_t row, std::size_t cell, double shift, double* terms) {
  const std::optional<FastInterval> score = cells_.score(row, cell);
  if (!score) {
    std::fill_n(terms, stride_, kNotANumber);
    return false;
  }
  const FastInterval weight = fast_exp(*score - FastInterval(shift));
  terms[0] = weight.lower() / 2 + weight.upper() / 2;
  terms[1] = std::max(weight.upper() - terms[0], terms[0] - weight.lower());
  for (std::size_t d = 0; d < ranges_.size(); ++d) {
    const FastInterval value = cells_.value(cell, d);
    terms[d + 2] = terms[0] * value.lower();
    ValueRange& range = ranges_[d];
    range.lowest = std::min(range.lowest, value.lower());
    range.highest = std::max(range.highest, value.upper());
    range.uncertainty = std::max(range.uncertainty, value.upper() - value.lower());
    range.span = range.highest - range.lowest;
    range.fixed_error =
        fixed_error(rounding_, std::max(-range.lowest, range.highest), range.uncertainty);
  }
  return true;
}

double FastHead::largest_score(std::size_t row) {
  const std::uint32_t* starts = cells_.plan().stage_starts(row);
  double largest = -kInfinity;
  for (std::size_t cell = starts[0]; cell < starts[frame_->rows + 1]; ++cell) {
    if (const auto score = cells_.score(row, cell)) largest = std::max(largest, score->upper());
  }
  return std::isfinite(largest) ? largest : 0;
}

/// Dividing by the weight would blur a value that doubles hold exactly, and it is often on a tie.
bool FastHead::only_value(std::size_t row, FastInterval* output) {
  const std::size_t cell = cells_.plan().stage_starts(row)[0];
  if (!cells_.score(row, cell)) return false;
  for (std::size_t d = 0; d < ranges_.size(); ++d) output[d] = cells_.value(cell, d);
  return std::all_of(output, output + ranges_.size(),
                     [](const FastInterval& value) { return value.magnitude() < kInfinity; });
}

bool FastHead::mean_without_table(std::size_t row, FastInterval* output) {
  const double shift = largest_score(row);
  double* sums = scratch_.data();
  double* terms = sums + stride_;
  std::fill_n(sums, stride_, 0);
  const std::uint32_t* starts = cells_.plan().stage_starts(row);
  for (std::size_t cell = starts[0]; cell < starts[frame_->rows + 1]; ++cell) {
    if (!write_terms(row, cell, shift, terms)) return false;
    for (std::size_t k = 0; k < stride_; ++k) sums[k] += cells_.count(cell) * terms[k];
  }
  return divide(sums, ranges_, output);
}

}  // namespace attest
