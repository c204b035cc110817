// Moore's refinement, with every round kept so that a suffix can be read back from them.
#include "lower_bounds/state_classes.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostKeptClasses = 100'000'000;

}  // namespace

StateClasses::StateClasses(const Automaton& task, Suffixes suffixes, const Options& options)
    : task_(&task), suffixes_(suffixes), options_(&options), by_length_(1) {
  require_moves(task.next, task.next.empty() ? 0 : task.next[0].size());
  if (task.outputs.size() != task.next.size()) {
    throw InputError("the task's states and outputs differ in number; give one output a state");
  }
  const std::vector<Input> inputs = shortest_inputs(task.next);
  std::map<Wanted, std::size_t> numbers;
  for (std::size_t state = 0; state < task.next.size(); ++state) {
    if (!task.outputs[state] && !inputs[state].empty()) {
      throw InputError("the task lets some position give any output; make it want one everywhere");
    }
    by_length_[0].push_back(numbers.try_emplace(task.outputs[state], numbers.size()).first->second);
  }
  count_ = numbers.size();
}

bool StateClasses::lengthen() {
  require_time_left(*options_);
  if (by_length_.size() * task_->next.size() > kMostKeptClasses) {
    throw LimitError(fmt::format("states times length is past the limit of {}; use smaller sizes",
                                 kMostKeptClasses));
  }
  std::map<std::vector<std::size_t>, std::size_t> numbers;
  std::vector<std::size_t> classes;
  for (std::size_t state = 0; state < task_->next.size(); ++state) {
    std::vector<std::size_t> signature;
    if (suffixes_ == Suffixes::up_to_length) signature.push_back(class_of(state));
    for (const std::size_t next : task_->next[state]) signature.push_back(class_of(next));
    classes.push_back(numbers.try_emplace(std::move(signature), numbers.size()).first->second);
  }
  by_length_.push_back(std::move(classes));
  return std::exchange(count_, numbers.size()) < numbers.size();
}

Input StateClasses::suffix_between(std::size_t first, std::size_t second,
                                   std::size_t length) const {
  Input suffix;
  while (length-- > 0) {
    if (suffixes_ == Suffixes::up_to_length &&
        class_of(first, length) != class_of(second, length)) {
      continue;
    }
    const auto& moves = task_->next;
    std::size_t index = 0;
    while (class_of(moves[first].at(index), length) == class_of(moves[second][index], length))
      ++index;
    suffix.push_back(index + 1);
    first = moves[first][index];
    second = moves[second][index];
  }
  return suffix;
}

std::vector<Input> shortest_inputs(const Moves& moves) {
  std::vector<Input> inputs(moves.size());
  std::vector<std::size_t> queue{0};
  std::size_t held = 0;
  for (std::size_t done = 0; done < queue.size(); ++done) {
    const Input before = done == 0 ? Input() : inputs[queue[done]];
    for (std::size_t index = 0; index < moves[0].size(); ++index) {
      const std::size_t state = moves[queue[done]][index];
      if (!inputs[state].empty()) continue;
      inputs[state] = before;
      inputs[state].push_back(index + 1);
      queue.push_back(state);
      held += inputs[state].size();
    }
    if (held > kMostKeptClasses)
      throw LimitError("the task's states lie too deep; use smaller sizes");
  }
  return inputs;
}

}  // namespace attest
