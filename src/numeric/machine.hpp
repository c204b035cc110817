#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "numeric/enclosure_math.hpp"
#include "numeric/program.hpp"
#include "support/contract.hpp"

namespace attest {

/// Why a step has no value. `open` means that the enclosures are too wide to tell.
enum class Trouble : std::uint8_t { none, open, division_by_zero, missed_lookup, outside_domain };

std::string describe(Trouble trouble);

template <class Number>
struct Computed {
  Number value;
  Trouble trouble = Trouble::none;
};

/// The steps that only constants have: a rational, cos, ln or sqrt.
Computed<Enclosure> enclose_leaf(const ExprNode& node, const Enclosure& operand, long bits);

/// Throws LimitError for a number far longer than `bits` explain, as repeated squaring makes.
void require_short_digits(const Enclosure& value, long bits);

/// Runs a Program on enclosures: rational ones, or the kernel's doubles. Trouble travels like a
/// value, so a branch that `select` does not take does no harm.
template <class Number>
class Machine {
 public:
  /// Encloses irrational constants to about `bits` bits.
  Machine(std::shared_ptr<const Program> program, long bits)
      : program_(std::move(program)),
        slots_(program_->steps().size()),
        keys_(slots_.size()),
        bits_(bits) {
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      const Program::Step& step = program_->steps()[index];
      if (step.op == Op::lookup)
        keys_[index] = {step.node->numbers.begin(), step.node->numbers.end()};
      if (!step.node->is_constant) {
        varying_.push_back(index);
      } else if (step.op > Op::sqrt) {
        slots_[index] = compute(index);
      } else {
        const Computed<Number> operand = step.operands.empty() ? Slot{} : slots_[step.operands[0]];
        slots_[index] = operand.trouble == Trouble::none
                            ? enclose_leaf(*step.node, operand.value, bits)
                            : operand;
      }
    }
  }

  /// The same program and constants, in another kind of number.
  template <class Other>
  explicit Machine(const Machine<Other>& other)
      : program_(other.program_), varying_(other.varying_) {
    for (const auto& slot : other.slots_) slots_.push_back({Number(slot.value), slot.trouble});
    for (const auto& keys : other.keys_) keys_.emplace_back(keys.begin(), keys.end());
  }

  /// `read` gives the value of a Variable. Returns the first trouble among the outputs.
  template <class Read>
  Trouble run(const Read& read) {
    for (const std::size_t index : varying_) {
      const Program::Step& step = program_->steps()[index];
      slots_[index] = step.op == Op::variable ? Slot{read(step.node->variable)} : compute(index);
    }
    for (const std::size_t index : program_->outputs()) {
      if (slots_[index].trouble != Trouble::none) return slots_[index].trouble;
    }
    return Trouble::none;
  }

  [[nodiscard]] const Program& program() const { return *program_; }
  [[nodiscard]] std::size_t output_count() const { return program_->outputs().size(); }
  [[nodiscard]] const Number& output(std::size_t index) const {
    return slots_[program_->outputs()[index]].value;
  }
  /// The result of any step; before the first run, only of the constant ones.
  [[nodiscard]] const Computed<Number>& at(std::size_t step) const { return slots_[step]; }

 private:
  template <class>
  friend class Machine;
  using Slot = Computed<Number>;

  static bool may_be_zero(const Number& value) { return value.lower() <= 0 && value.upper() >= 0; }

  static Slot truth(bool surely, bool surely_not) {
    return {Number(surely ? 1 : 0, surely_not ? 0 : 1)};
  }

  [[nodiscard]] Slot compute(std::size_t index) const {
    const Program::Step& step = program_->steps()[index];
    const Slot& first = slots_[step.operands.front()];
    if (first.trouble != Trouble::none) return first;
    if (step.op == Op::select) {
      return choose_branch(first.value, slots_[step.operands[1]], slots_[step.operands[2]]);
    }
    if (step.op == Op::lookup) return look_up(first.value, step, keys_[index]);
    const Slot& last = slots_[step.operands.back()];
    if (last.trouble != Trouble::none) return last;
    Slot result = apply(step.op, first.value, last.value);
    if constexpr (std::is_same_v<Number, Enclosure>) require_short_digits(result.value, bits_);
    return result;
  }

  static Slot apply(Op op, const Number& a, const Number& b) {
    switch (op) {
      case Op::add:
        return {a + b};
      case Op::subtract:
        return {a - b};
      case Op::multiply:
        return {a * b};
      case Op::divide:
        if (!may_be_zero(b)) return {a / b};
        return {{}, b.is_point() ? Trouble::division_by_zero : Trouble::open};
      case Op::min:
        return {Number(std::min(a.lower(), b.lower()), std::min(a.upper(), b.upper()))};
      case Op::max:
        return {Number(std::max(a.lower(), b.lower()), std::max(a.upper(), b.upper()))};
      case Op::less:
        return truth(a.upper() < b.lower(), a.lower() >= b.upper());
      case Op::equal:
        return truth(a.is_point() && b.is_point() && a.lower() == b.lower(),
                     a.upper() < b.lower() || b.upper() < a.lower());
      case Op::round:
        return {to_integers(a, Direction::nearest_even)};
      case Op::floor:
        return {to_integers(a, Direction::down)};
      default:
        report_broken("not an arithmetic step");
    }
  }

  static Slot choose_branch(const Number& condition, const Slot& if_true, const Slot& if_false) {
    if (!may_be_zero(condition)) return if_true;
    if (condition.is_point()) return if_false;
    if (if_true.trouble != Trouble::none || if_false.trouble != Trouble::none) {
      return {{}, Trouble::open};
    }
    return {hull_of(if_true.value, if_false.value)};
  }

  [[nodiscard]] Slot look_up(const Number& key, const Program::Step& step,
                             const std::vector<Number>& keys) const {
    const auto found = std::partition_point(
        keys.begin(), keys.end(), [&](const Number& entry) { return entry.upper() < key.lower(); });
    if (found == keys.end() || found->lower() > key.upper()) return {{}, Trouble::missed_lookup};
    if (!key.is_point() || !found->is_point()) return {{}, Trouble::open};
    return slots_[step.operands[static_cast<std::size_t>(found - keys.begin()) + 1]];
  }

  std::shared_ptr<const Program> program_;
  std::vector<Slot> slots_;
  std::vector<std::vector<Number>> keys_;  // of each look-up step
  std::vector<std::size_t> varying_;
  long bits_ = 0;
};

using ExactMachine = Machine<Enclosure>;

ExactMachine make_machine(std::vector<Expr> outputs, long bits);

/// Encloses a constant to about `bits` bits. Throws InputError if it has no value.
Computed<Enclosure> enclose_constant(const Expr& constant, long bits);

/// ⌈constant⌉. Throws InputError if it is too close to an integer to tell.
Integer ceiling_of(const Expr& constant);

}  // namespace attest
