#include "check/kernel/kernel.hpp"

#include "model/readout.hpp"
#include "model/structure.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostMemoBytes = std::size_t{16} << 20U;
constexpr unsigned kRunsBetweenWeighings = 64;

Frame empty_frame(const Model& model, std::size_t most_runs, bool weighted) {
  return {most_runs, model.embedding.blank.has_value(), weighted, 0,
          std::vector<Token>(most_runs + 1, kBlank), std::vector<double>(most_runs + 1, 1)};
}

}  // namespace

Kernel::Kernel(Evaluator& evaluator, std::size_t most_runs, bool weighted)
    : pass_(evaluator.first_pass()),
      store_(pass_->model().store),
      frame_(empty_frame(evaluator.claim().model, most_runs, weighted)),
      task_(evaluator, frame_) {
  forget_everything();
}

void Kernel::forget_everything() {
  const StoredModel& model = pass_->model();
  layers_.clear();
  embedded_.emplace(model.embedding[0][0].size(), frame_.blank_row + 1);
  embedding_ids_.assign(model.embedding.size() * model.embedding[0].size(), kNoId);
  if (model.blank) {
    const FastValues blank(model.blank->begin(), model.blank->end());
    embedded_->ids[frame_.blank_row] = embedded_->pool.intern(blank.data());
  }
  const KernelContext context{pass_, &store_, &frame_};
  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    const Streams& input = index == 0 ? *embedded_ : layers_.back()->output();
    layers_.push_back(model.layers[index].recurrence ? make_fast_recurrence(context, index)
                                                     : make_fast_attention(context, index, input));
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
  embedded_->first_changed = row;
  for (; row < input.size(); ++row) {
    frame_.tokens[row] = input[row].token;
    frame_.counts[row] = static_cast<double>(static_cast<long>(input[row].count));
    embed(row);
  }
}

void Kernel::embed(std::size_t row) {
  const StoredModel& model = pass_->model();
  const std::size_t table = model.embedding.size() == 1 ? 0 : row;
  Id& id = embedding_ids_[table * model.embedding[0].size() + frame_.tokens[row] - 1];
  if (id == kNoId) {
    const Values& exact = model.embed(frame_.tokens[row], row + 1);
    id = embedded_->pool.intern(FastValues(exact.begin(), exact.end()).data());
  }
  embedded_->ids[row] = id;
}

Outcome Kernel::judge(const Runs& input) {
  if (++runs_since_weighing_ == kRunsBetweenWeighings) {
    runs_since_weighing_ = 0;
    std::size_t bytes = 0;
    for (const auto& layer : layers_) bytes += layer->bytes();
    if (bytes > kMostMemoBytes) forget_everything();
  }
  load(input);
  last_run_finished_ = false;
  task_.update(input);
  for (const auto& layer : layers_) {
    if (!layer->run()) return Outcome::open;
  }
  last_run_finished_ = true;
  return judge_outputs(layers_.empty() ? *embedded_ : layers_.back()->output());
}

Outcome Kernel::judge_outputs(const Streams& outputs) const {
  const bool argmax = pass_->model().readout == Readout::argmax;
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
