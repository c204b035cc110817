#pragma once

#include <numeric>

#include "kernel/frame.hpp"
#include "kernel/ordered/accumulators.hpp"
#include "kernel/ordered/columns.hpp"
#include "model/forward_pass.hpp"

namespace attest::ordered {

/// What the steps of the ordered kernel share: each wire's vectors, and the plain evaluator for
/// whatever is met for the first time. Anything here may throw LeftOpen, TooWide or Faulted.
class Workbench {
 public:
  Workbench(ForwardPass& plain, const Frame& input)
      : pass(&plain),
        frame(&input),
        preset(std::get<OrderedArithmetic>(plain.model().arithmetic)),
        columns(plain.network().steps.size(), {std::vector<Id>(input.blank_row + 1, kNoId)}),
        tokens_{std::vector<Id>(input.blank_row + 1, kBlank)},
        positions_{std::vector<Id>(input.blank_row + 1)} {
    for (const Step& step : plain.network().steps) pools.emplace_back(step.width);
    std::iota(positions_.ids.begin(), positions_.ids.end() - 1, 1);
  }

  /// Call it for each input, before the steps. Nothing is kept if the frame starts from row 0, as
  /// it does after a run that stopped half way.
  void load_frame() {
    const bool is_anew = frame->first_changed == 0;
    positions_.change = {is_anew ? 0 : std::min(last_rows_, frame->rows), is_anew};
    tokens_.change = {frame->first_changed, is_anew};
    last_rows_ = frame->rows;
    for (std::size_t row = frame->first_changed; row < frame->rows; ++row) {
      tokens_.ids[row] = static_cast<Id>(frame->tokens[row]);
    }
  }

  /// For its step to set. So far, only the rows that the last input lacked have changed.
  void begin(Column& column) const { column.change = positions_.change; }

  [[nodiscard]] bool is_head(Wire wire) const {
    return std::holds_alternative<step::Attend<AsWritten>>(pass->network().steps[wire].operation);
  }

  [[nodiscard]] JoinedColumns join(const std::vector<Wire>& wires, bool with_token,
                                   bool with_position) const {
    std::vector<const Column*> joined;
    joined.reserve(wires.size() + 2);
    for (const Wire wire : wires) joined.push_back(&columns[wire]);
    if (with_token) joined.push_back(&tokens_);
    if (with_position) joined.push_back(&positions_);
    return JoinedColumns(joined);
  }

  [[nodiscard]] bool runs_at_blank(Wire wire) const {
    return frame->has_blank && std::ranges::any_of(pass->network().stages, [&](const Stage& stage) {
             return std::ranges::count(stage.at_blank, wire) > 0;
           });
  }

  void allow_integer_bits(long bits) {
    preset.allow_integer_bits(bits);
    const long fraction_bits = format_of(pass->model().arithmetic).fraction_bits();
    if (preset.has_exact_sums)
      most_bits_ = std::min(bits, MachineFormat::kMostBits - fraction_bits);
  }

  [[nodiscard]] std::span<const double> vector(Wire wire, std::size_t row) const {
    return pools[wire][columns[wire].ids[row]];
  }
  [[nodiscard]] Values exact_vector(Wire wire, std::size_t row) const {
    Values values;
    for (const double each : vector(wire, row)) values.emplace_back(Rational(each));
    return values;
  }
  [[nodiscard]] Slot slot(std::size_t row) const {
    return row == frame->blank_row ? Slot{kBlank, 0} : frame->slot(row);
  }

  /// For a number from a calculator that has measured so many bits.
  [[nodiscard]] double as_double(const Enclosure& number, const IntegerBits& measured) const {
    if (measured.count > most_bits_) throw LeftOpen();
    return mpq_get_d(number.lower().backend().data());
  }

  ForwardPass* pass;
  const Frame* frame;
  MachinePreset preset;
  /// By wire.
  std::vector<VectorPool<double>> pools;
  std::vector<Column> columns;

 private:
  Column tokens_;
  Column positions_;
  std::size_t last_rows_ = 0;
  long most_bits_ = std::numeric_limits<long>::max();
};

/// Gives rows their vectors on some wires.
class OrderedStep {
 public:
  OrderedStep() = default;
  OrderedStep(const OrderedStep&) = delete;
  OrderedStep(OrderedStep&&) = delete;
  OrderedStep& operator=(const OrderedStep&) = delete;
  OrderedStep& operator=(OrderedStep&&) = delete;
  virtual ~OrderedStep() = default;

  /// Sets their columns, and says there what changed.
  virtual void run() = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
};

/// Of as many steps as it can take from `wire` on, which it moves past them.
std::unique_ptr<OrderedStep> make_stretch(Workbench& bench, Wire& wire);
std::unique_ptr<OrderedStep> make_head_step(Workbench& bench, Wire wire);

}  // namespace attest::ordered
