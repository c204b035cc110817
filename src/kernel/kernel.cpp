#include "kernel/kernel.hpp"

#include "model/margin.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostMemoBytes = std::size_t{16} << 20U;
constexpr unsigned kRunsBetweenWeighings = 64;

}  // namespace

bool Kernel::suits(const Evaluator& evaluator) {
  return evaluator.facts().suits_kernel || evaluator.facts().suits_ordered;
}

Kernel::Kernel(Evaluator& evaluator, std::size_t most_runs, bool weighted)
    : pass_(evaluator.first_pass()),
      integer_bits_(pass_->model().integer_bits.count),
      frame_(most_runs, pass_->model().embedding().blank.has_value(), weighted),
      oracle_(&evaluator.oracle()),
      looks_only_back_(evaluator.looks_only_back()) {
  ensure(suits(evaluator) && (!weighted || evaluator.facts().ignores_order),
         "the kernel does not suit the claim");
  if (!evaluator.task().generate) task_.emplace(evaluator, frame_);
  if (const auto& tolerance = evaluator.task().tolerance) tolerance_.emplace(Enclosure(*tolerance));
  forget_everything();
}

void Kernel::forget_everything() {
  model_.reset();
  const bool is_ordered = rounds_operations(pass_->model().arithmetic);
  model_ = (is_ordered ? make_ordered_model : make_block_model)(*pass_, frame_);
  model_->allow_integer_bits(integer_bits_);
  last_run_finished_ = false;
}

void Kernel::allow_integer_bits(long bits) {
  integer_bits_ = bits;
  model_->allow_integer_bits(bits);
}

void Kernel::load(const Runs& input) {
  std::size_t row = 0;
  const std::size_t comparable = last_run_finished_ ? std::min(frame_.rows, input.size()) : 0;
  while (row < comparable && frame_.tokens[row] == input[row].token &&
         frame_.counts[row] == static_cast<double>(static_cast<long>(input[row].count))) {
    ++row;
  }
  frame_.rows = input.size();
  frame_.first_changed = row;
  for (; row < input.size(); ++row) {
    frame_.tokens[row] = input[row].token;
    frame_.counts[row] = static_cast<double>(static_cast<long>(input[row].count));
  }
}

bool Kernel::run(const Runs& input) {
  if (++runs_since_weighing_ == kRunsBetweenWeighings) {
    runs_since_weighing_ = 0;
    if (model_->bytes() > kMostMemoBytes) forget_everything();
  }
  load(input);
  last_run_finished_ = false;
  if (task_) task_->update(input);
  outputs_ = model_->run();
  last_run_finished_ = outputs_ != nullptr;
  return last_run_finished_;
}

std::span<const FastInterval> Kernel::output_of(std::size_t row) const {
  return outputs_->pool[outputs_->ids[row]];
}

Outcome Kernel::judge(const Runs& input) {
  if (!run(input)) return Outcome::open;
  if (measures_) measure_outputs();
  return judge_outputs();
}

/// Where no row sees a later one and every token is known, one pass holds the rows of all the
/// steps.
Outcome Kernel::decode(const Runs& prompt, const Script& script) {
  margin_.reset();
  sequence_ = prompt;
  const bool is_forced = looks_only_back_ && std::ranges::count(script, kAnyClass) == 0;
  for (std::size_t step = 1; is_forced && step < script.size(); ++step) {
    sequence_.push_back({oracle_->token_of(script[step - 1] - 1).value()});
  }
  for (std::size_t step = 0; step < script.size(); ++step) {
    if ((step == 0 || !is_forced) && !run(sequence_)) return Outcome::open;
    const std::span<const FastInterval> output = output_of(prompt.size() - 1 + step);
    const auto [coordinate, outcome] = judge_step(output, script[step]);
    if (measures_) measure_argmax(output, coordinate, margin_);
    if (outcome != Outcome::right) return outcome;
    if (is_forced || step + 1 == script.size()) continue;
    const std::optional<Token> token = oracle_->token_of(coordinate);
    if (!token) return Outcome::open;  // a fault
    sequence_.push_back({*token});
  }
  return Outcome::right;
}

bool Kernel::was_asked() const {
  for (std::size_t row = 0; row < frame_.rows; ++row) {
    if (!task_->wanted(row).empty()) return true;
  }
  return false;
}

bool Kernel::outputs_are_exact() const {
  for (std::size_t row = 0; row < frame_.rows; ++row) {
    const FastInterval* output = output_of(row).data();
    for (const FastInterval& wanted : task_->wanted(row)) {
      if (!(output->lower() >= wanted.upper() && output->upper() <= wanted.lower())) return false;
      ++output;
    }
  }
  return true;
}

Outcome Kernel::judge_outputs() const {
  const bool argmax = pass_->network().readout == Readout::argmax;
  if (!argmax && outputs_are_exact()) return Outcome::right;  // the usual case, and quick to see
  Outcome outcome = Outcome::right;
  for (std::size_t row = 0; row < frame_.rows; ++row) {
    const FastValues& wanted = task_->wanted(row);
    const std::span<const FastInterval> output = output_of(row);
    for (std::size_t d = 0; d < wanted.size(); ++d) {
      outcome = worse_of(
          outcome, argmax ? judge_argmax(output, static_cast<std::size_t>(wanted[d].lower()) - 1)
                          : judge_number(output[d], wanted[d], tolerance_));
    }
  }
  return outcome;
}

void Kernel::measure_outputs() {
  margin_.reset();
  for (std::size_t row = 0; row < frame_.rows; ++row) {
    const FastValues& wanted = task_->wanted(row);
    for (std::size_t d = 0; d < wanted.size(); ++d) {
      if (pass_->network().readout == Readout::argmax) {
        measure_argmax(output_of(row), static_cast<std::size_t>(wanted[d].lower()) - 1, margin_);
      } else {
        measure_number(output_of(row)[d], wanted[d], margin_);
      }
    }
  }
}

}  // namespace attest
