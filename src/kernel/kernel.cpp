#include "kernel/kernel.hpp"

#include "model/readout.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostMemoBytes = std::size_t{16} << 20U;
constexpr unsigned kRunsBetweenWeighings = 64;

}  // namespace

Kernel::Kernel(Evaluator& evaluator, std::size_t most_runs, bool weighted)
    : pass_(evaluator.first_pass()),
      store_(pass_->model()),
      frame_(most_runs, pass_->model().embedding().blank.has_value(), weighted),
      task_(evaluator, frame_) {
  ensure(evaluator.facts().suits_kernel && (!weighted || evaluator.facts().ignores_order),
         "the kernel does not suit the claim");
  forget_everything();
}

void Kernel::forget_everything() {
  const StoredModel& model = pass_->model();
  blocks_.clear();
  embedding_.emplace(model, frame_);
  const KernelContext context{pass_, &store_, &frame_};
  for (const Block& block : *model.network->blocks) {
    const Streams& input = blocks_.empty() ? embedding_->streams() : blocks_.back()->output();
    blocks_.push_back(block.recurs ? make_fast_recurrence(context, block)
                                   : make_fast_attention(context, block, input));
  }
  last_run_finished_ = false;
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
  embedding_->streams().first_changed = row;
  for (; row < input.size(); ++row) {
    frame_.tokens[row] = input[row].token;
    frame_.counts[row] = static_cast<double>(static_cast<long>(input[row].count));
    embedding_->embed(row);
  }
}

Outcome Kernel::judge(const Runs& input) {
  if (++runs_since_weighing_ == kRunsBetweenWeighings) {
    runs_since_weighing_ = 0;
    std::size_t bytes = 0;
    for (const auto& block : blocks_) bytes += block->bytes();
    if (bytes > kMostMemoBytes) forget_everything();
  }
  load(input);
  last_run_finished_ = false;
  task_.update(input);
  for (const auto& block : blocks_) {
    if (!block->run()) return Outcome::open;
  }
  last_run_finished_ = true;
  return judge_outputs(blocks_.empty() ? embedding_->streams() : blocks_.back()->output());
}

bool Kernel::was_asked() const {
  for (std::size_t row = 0; row < frame_.rows; ++row) {
    if (!task_.wanted(row).empty()) return true;
  }
  return false;
}

Outcome Kernel::judge_outputs(const Streams& outputs) const {
  const bool argmax = pass_->network().readout == Readout::argmax;
  Outcome outcome = Outcome::right;
  for (std::size_t row = 0; row < frame_.rows; ++row) {
    const FastValues& wanted = task_.wanted(row);
    const std::span<const FastInterval> output = outputs.pool[outputs.ids[row]];
    for (std::size_t d = 0; d < wanted.size(); ++d) {
      outcome = worse_of(
          outcome, argmax ? judge_argmax(output, static_cast<std::size_t>(wanted[d].lower()) - 1)
                          : judge_number(output[d], wanted[d]));
    }
  }
  return outcome;
}

}  // namespace attest
