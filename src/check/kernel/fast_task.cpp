#include "check/kernel/fast_task.hpp"

#include "model/structure.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostTableEntries = std::size_t{1} << 24U;
constexpr std::size_t kNotFound = ~std::size_t{0};

}  // namespace

FastTask::FastTask(Evaluator& evaluator, const Frame& frame)
    : oracle_(&evaluator.oracle()), frame_(&frame), wanted_(frame.blank_row) {
  const Task& task = evaluator.claim().task;
  const auto* exists = std::get_if<Exists>(&task.rule);
  if (exists == nullptr || evaluator.claim().model.readout == Readout::argmax) return;
  std::vector<FastCondition> on_positions;
  for (FastCondition& condition : fast_conditions(evaluator, kMostTableEntries)) {
    (condition.reads_tokens() ? on_tokens_ : on_positions).push_back(std::move(condition));
  }
  const auto keep = [&](std::size_t row, const std::vector<std::size_t>& tuple) {
    const auto read = [&](const Variable& v) {
      return 1 + (v.index == 0 ? row : tuple[v.index - 1]);
    };
    return is_asked(task, row + 1) &&
           std::ranges::all_of(on_positions, [&](FastCondition& each) { return each.holds(read); });
  };
  candidates_.emplace(frame.blank_row, false, exists->arity, keep);
  found_in_stage_.assign(frame.blank_row, kNotFound);
  for (std::size_t row = 0; row < frame.blank_row; ++row) {
    if (is_asked(task, row + 1)) wanted_[row].resize(1);
  }
}

void FastTask::update(const Runs& input) {
  if (candidates_) {
    for (std::size_t row = 0; row < frame_->rows; ++row) {
      const bool still_found =
          row < frame_->first_changed && found_in_stage_[row] <= frame_->first_changed;
      if (!still_found && !wanted_[row].empty()) search(row);
    }
    return;
  }
  const std::vector<Wanted> wanted = oracle_->wanted(input);
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    wanted_[row].clear();
    if (!wanted[row]) continue;
    for (const Rational& number : *wanted[row]) wanted_[row].emplace_back(Enclosure(number));
  }
}

void FastTask::search(std::size_t row) {
  const std::uint32_t* starts = candidates_->stage_starts(row);
  const Token* tokens = frame_->tokens.data();
  std::size_t stage = row < frame_->first_changed ? frame_->first_changed + 1 : 0;
  for (std::size_t number = starts[stage]; number < starts[frame_->rows + 1]; ++number) {
    if (!all_hold(on_tokens_, tokens, row, candidates_->tuple(number))) continue;
    while (starts[stage + 1] <= number) ++stage;
    found_in_stage_[row] = stage;
    wanted_[row][0] = FastInterval(1);
    return;
  }
  found_in_stage_[row] = kNotFound;
  wanted_[row][0] = FastInterval(0);
}

}  // namespace attest
