// A preset's dots on doubles. An accumulator has A's product and quotient, and one running sum.
#pragma once

#include "kernel/ordered/machine_format.hpp"

namespace attest::ordered {

/// In fp32, which the processor has. An overflow leaves the total infinite or NaN, which no
/// MachineFormat rounds.
class SingleAccumulator {
 public:
  explicit SingleAccumulator(const MachineFormat& /*wide*/) {}

  static double product(double a, double b) { return narrow(a) * narrow(b); }
  static double quotient(double a, double b) { return narrow(a) / narrow(b); }
  void add(double term, double /*count*/) { total_ += narrow(term); }
  [[nodiscard]] double total() const { return total_; }

 private:
  static float narrow(double exact) { return static_cast<float>(exact); }

  float total_ = 0;
};

/// In any format, one term after another.
class InOrderAccumulator {
 public:
  explicit InOrderAccumulator(const MachineFormat& wide) : wide_(&wide) {}

  [[nodiscard]] double product(double a, double b) const { return wide_->product(a, b); }
  [[nodiscard]] double quotient(double a, double b) const { return wide_->quotient(a, b); }
  void add(double term, double /*count*/) { total_ = wide_->sum(total_, term); }
  [[nodiscard]] double total() const { return total_; }

 private:
  const MachineFormat* wide_;
  double total_ = 0;
};

/// In fixed point, where the order is free. A total that is in range is exact, and one that is past
/// the largest number is so in doubles too.
class TotalsAccumulator {
 public:
  explicit TotalsAccumulator(const MachineFormat& wide) : wide_(&wide) {}

  [[nodiscard]] double product(double a, double b) const { return wide_->product(a, b); }
  [[nodiscard]] double quotient(double a, double b) const { return wide_->quotient(a, b); }
  void add(double term, double count) {
    positive_ += count * std::max(term, 0.0);
    negative_ += count * std::min(term, 0.0);
  }
  [[nodiscard]] double total() const {
    if (std::max(positive_, -negative_) <= wide_->largest()) return positive_ + negative_;
    if (positive_ != 0 && negative_ != 0) throw LeftOpen();
    return wide_->round(positive_ + negative_);
  }

 private:
  const MachineFormat* wide_;
  double positive_ = 0;
  double negative_ = 0;
};

class MachinePreset {
 public:
  explicit MachinePreset(const OrderedArithmetic& ordered)
      : MachinePreset(Preset(ordered.format), ordered.in_any_order) {}

  void allow_integer_bits(long bits) {
    for (MachineFormat* each : {&stored, &wide, &weight}) each->allow_integer_bits(bits);
  }

  /// Calls use(accumulator) with an empty one, for a dot of a head's cells or for another.
  template <class Use>
  void accumulate(bool is_of_cells, const Use& use) const {
    if (is_single_) return use(SingleAccumulator(wide));
    if (has_exact_sums || (is_of_cells && in_any_order_)) return use(TotalsAccumulator(wide));
    use(InOrderAccumulator(wide));
  }

  MachineFormat stored;
  MachineFormat wide;
  MachineFormat weight;
  Preset::Softmax softmax;
  bool has_exact_sums;
  bool narrows_weights;

 private:
  MachinePreset(const Preset& preset, bool in_any_order)
      : stored(preset.stored, preset.ceiling),
        wide(preset.wide, preset.ceiling),
        weight(preset.weight, preset.ceiling),
        softmax(preset.softmax),
        has_exact_sums(preset.has_exact_sums()),
        narrows_weights(preset.weight.name() != preset.wide.name()),
        is_single_(preset.wide.name() == "fp32"),
        in_any_order_(in_any_order) {}

  bool is_single_;
  bool in_any_order_;
};

}  // namespace attest::ordered
