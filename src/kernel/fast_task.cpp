#include "kernel/fast_task.hpp"

#include "model/structure.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostTableEntries = std::size_t{1} << 24U;
constexpr std::size_t kNotFound = ~std::size_t{0};

FastValues as_doubles(const Wanted& wanted) {
  FastValues values;
  for (const Rational& number : wanted.value_or(Output())) values.emplace_back(Enclosure(number));
  return values;
}

}  // namespace

FastTask::FastTask(Evaluator& evaluator, const Frame& frame)
    : task_(&evaluator.task()),
      oracle_(&evaluator.oracle()),
      frame_(&frame),
      wanted_(frame.blank_row),
      automaton_(std::get_if<Automaton>(&task_->rule)) {
  if (evaluator.network().readout == Readout::argmax)
    classes_ = static_cast<double>(evaluator.network().output_width());
  const auto* exists = std::get_if<Exists>(&task_->rule);
  if (exists != nullptr && !classes_) {
    prepare_search(evaluator, *exists);
  } else if (automaton_ != nullptr) {
    state_before_.resize(frame.blank_row + 1);
    output_of_state_.resize(automaton_->outputs.size());
  } else if (std::holds_alternative<Formula>(task_->rule)) {
    formula_ = {FastMachine(oracle_->machine(0)), FastMachine(oracle_->machine(1))};
  }
}

void FastTask::prepare_search(Evaluator& evaluator, const Exists& exists) {
  const Task& task = *task_;
  const Frame& frame = *frame_;
  std::vector<FastCondition> on_positions;
  for (FastCondition& condition : fast_conditions(evaluator, kMostTableEntries)) {
    reads_own_position_ = reads_own_position_ || condition.reads_own_position();
    // A condition guards those after it, so only ones that always have a value can change places.
    const bool may_go_first =
        on_tokens_.empty() || (!condition.may_have_no_value() &&
                               std::ranges::none_of(on_tokens_, &FastCondition::may_have_no_value));
    (!condition.reads_tokens() && may_go_first ? on_positions : on_tokens_)
        .push_back(std::move(condition));
  }
  const auto keep = [&](std::size_t row, const std::vector<std::size_t>& tuple) {
    const auto read = [&](const Variable& v) {
      return 1 + (v.index == 0 ? row : tuple[v.index - 1]);
    };
    return is_asked(task, row + 1, frame.blank_row) &&
           std::ranges::all_of(on_positions, [&](FastCondition& each) { return each.holds(read); });
  };
  candidates_.emplace(frame.blank_row, false, exists.arity, keep);
  found_in_stage_.assign(frame.blank_row, kNotFound);
  for (std::size_t row = 0; row < frame.blank_row; ++row) {
    if (is_asked(task, row + 1, frame.blank_row)) wanted_[row].resize(1);
  }
}

void FastTask::update(const Runs& input) {
  if (candidates_) {
    for (std::size_t row = 0; row < frame_->rows; ++row) {
      const bool still_found =
          row < frame_->first_changed && found_in_stage_[row] <= frame_->first_changed;
      if (!still_found && !wanted_[row].empty() && !copy_from_twin(row)) search(row);
    }
    return;
  }
  if (automaton_ != nullptr) return follow_automaton();
  std::size_t row = 0;
  while (!formula_.empty() && row < frame_->rows && run_formula(row)) ++row;
  if (row == frame_->rows) return;
  const std::vector<Wanted> wanted = oracle_->wanted(input);
  std::ranges::transform(wanted, wanted_.begin(), as_doubles);
}

void FastTask::follow_automaton() {
  for (std::size_t row = frame_->first_changed; row < frame_->rows; ++row) {
    const std::size_t state = automaton_->next[state_before_[row]][frame_->tokens[row] - 1];
    state_before_[row + 1] = state;
    if (!is_asked(*task_, row + 1, frame_->blank_row)) continue;
    if (!output_of_state_[state]) output_of_state_[state] = as_doubles(automaton_->outputs[state]);
    wanted_[row] = *output_of_state_[state];
  }
}

/// False if doubles do not give the exact answer.
bool FastTask::run_formula(std::size_t row) {
  const auto read = [&](const Variable& variable) {
    if (variable.source == Source::count) {
      double count = 0;
      for (std::size_t j = 0; j < frame_->rows; ++j) {
        if (frame_->tokens[j] == variable.index) count += frame_->counts[j];
      }
      return FastInterval(count);
    }
    const std::size_t position = variable.index == 0 ? row + 1 : variable.index;
    return FastInterval(static_cast<double>(
        variable.source == Source::token ? frame_->tokens[position - 1] : position));
  };
  FastMachine& when = formula_[0];
  FastMachine& output = formula_[1];
  FastValues& wanted = wanted_[row];
  wanted.clear();
  if (!is_asked(*task_, row + 1, frame_->blank_row)) return true;
  if (when.run(read) != Trouble::none || !when.output(0).is_point()) return false;
  if (when.output(0).lower() == 0) return true;
  if (output.run(read) != Trouble::none) return false;
  for (std::size_t d = 0; d < output.output_count(); ++d) wanted.push_back(output.output(d));
  if (!all_points(wanted)) return false;
  const double first = wanted[0].lower();
  return !classes_ ||
         (first >= 1 && first <= *classes_ && first == to_integer(first, Direction::down));
}

/// From an earlier row with the same token, if that must have the same answer.
bool FastTask::copy_from_twin(std::size_t row) {
  if (reads_own_position_) return false;
  std::size_t twin = 0;
  while (frame_->tokens[twin] != frame_->tokens[row]) ++twin;
  if (twin == row || wanted_[twin].empty()) return false;
  found_in_stage_[row] = found_in_stage_[twin];
  wanted_[row][0] = wanted_[twin][0];
  return true;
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
