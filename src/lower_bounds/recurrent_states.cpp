// Myhill and Nerode: inputs that some suffix makes answer differently need different states.
#include <fmt/format.h>

#include <set>

#include "attest/numeric/errors.hpp"
#include "constructions/parts.hpp"
#include "lower_bounds/automaton_task.hpp"
#include "lower_bounds/averaging_attack.hpp"
#include "lower_bounds/instances.hpp"
#include "lower_bounds/state_classes.hpp"
#include "model/oracle.hpp"
#include "numeric/rational_math.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

/// Nothing is asked of the empty input, so only nonempty ones count here.
class MinimalAutomaton {
 public:
  MinimalAutomaton(const Automaton& task, const Options& options)
      : task_(&task), classes_(task, StateClasses::Suffixes::up_to_length, options) {
    while (classes_.lengthen()) {
    }
    std::vector<Input> inputs = shortest_inputs(task.next);
    std::erase(inputs, Input());
    std::ranges::sort(inputs, {},
                      [](const Input& input) { return std::pair(input.size(), input); });
    std::set<std::size_t> seen;
    for (Input& input : inputs) {
      if (seen.insert(class_after(input)).second) one_of_each_.push_back(std::move(input));
    }
    const auto could_start = [&](const Input& input) { return !token_apart_from_start(input); };
    if (std::ranges::none_of(one_of_each_, could_start)) one_of_each_.emplace_back();
  }

  /// An input for each state. The empty one is among them if no other state can be the start.
  [[nodiscard]] const std::vector<Input>& one_of_each() const { return one_of_each_; }

  [[nodiscard]] std::size_t class_after(const Input& input) const {
    return classes_.class_of(state_after(task_->next, input));
  }

  /// The two inputs with one suffix added, after which they should want different outputs.
  [[nodiscard]] std::array<HardInput, 2> extended(Input first, Input second) const {
    if (first.empty() || second.empty()) {
      const Token token = token_apart_from_start(first.empty() ? second : first).value();
      first.push_back(token);
      second.push_back(token);
    }
    const Input suffix = classes_.suffix_between(
        state_after(task_->next, first), state_after(task_->next, second), classes_.length());
    for (Input* input : {&first, &second})
      input->insert(input->end(), suffix.begin(), suffix.end());
    return {task_input(*task_, std::move(first)), task_input(*task_, std::move(second))};
  }

 private:
  [[nodiscard]] std::optional<Token> token_apart_from_start(const Input& input) const {
    const auto& moves = task_->next[state_after(task_->next, input)];
    for (std::size_t index = 0; index < moves.size(); ++index) {
      if (classes_.class_of(moves[index]) != classes_.class_of(task_->next[0][index]))
        return index + 1;
    }
    return {};
  }

  const Automaton* task_;
  StateClasses classes_;
  std::vector<Input> one_of_each_;
};

BoundResult check_recurrent_states(const Arguments& arguments, const Suspect& suspect) {
  const AutomatonTask task(arguments, suspect);
  const MinimalAutomaton minimal(task.automaton, arguments.options());
  const std::vector<Input>& inputs = minimal.one_of_each();
  const std::size_t states = inputs.size();
  if (states == 1) throw InputError("the task wants one output always, so there is no bound");
  // Going round a circle, each state is paired with those up to halfway on.
  const auto pair_at = [&](std::uint64_t rank) {
    return minimal.extended(inputs[rank % states],
                            inputs[(rank % states + rank / states + 1) % states]);
  };
  BoundResult result =
      check_instances({{binomial(states, 2)},
                       1000,
                       [&](std::uint64_t rank) {
                         const auto [first, second] = pair_at(rank);
                         return first.wanted != second.wanted;
                       },
                       [&](std::uint64_t rank) {
                         const auto [first, second] = pair_at(rank);
                         return task.spell(first.tokens) + " and " + task.spell(second.tokens);
                       }},
                      arguments.options());
  result.parameters = task.parameters;
  result.checked = fmt::format(
      "any two of {} inputs, one for each state of the task's minimal automaton, want different "
      "outputs after some common suffix",
      states);
  result.inequality = fmt::format("a pure recurrence has at least {} states, or {} bits", states,
                                  bits_to_tell_apart(states));
  result.assumptions = {"it is right at every length, and does not see the position",
                        "its output is read from its state alone"};
  result.argument = "Two of those inputs that shared a state would share every later output.";
  result.figures = {{"states", std::to_string(states)},
                    {"least_bits", std::to_string(bits_to_tell_apart(states))}};
  return result;
}

std::optional<NamedAttack> attack_recurrent_states(const Arguments& arguments,
                                                   const Suspect& suspect) {
  if (!suspect.matrix) return {};
  const AutomatonTask task(arguments, suspect);
  const std::size_t tokens = task.automaton.next[0].size();
  const std::size_t columns = width_of_table(*suspect.matrix);
  if (columns != tokens && columns != tokens + 1) {
    throw InputError(
        fmt::format("the table has {} columns; give it one for each of {}, and the output as a "
                    "further one or not",
                    columns, task.spell(consecutive(1, tokens))));
  }
  Automaton machine{read_moves(*suspect.matrix, tokens), {}};
  for (const auto& row : *suspect.matrix) {
    if (columns == tokens) break;
    const Wanted& output = machine.outputs.emplace_back(Output{row.back()});
    if (task.names.readout != Readout::argmax) continue;
    if (why_unreadable(*output, Readout::argmax, task.classes)) {
      throw InputError(fmt::format("state {} outputs {}; number the classes from 1 to {}",
                                   machine.outputs.size() - 1, row.back().str(), task.classes));
    }
  }
  return NamedAttack{
      {}, task.parameters, attack_states(machine, task.automaton, arguments.options()), task.names};
}

}  // namespace

Attack attack_states(const Automaton& machine, const Automaton& task, const Options& options) {
  const MinimalAutomaton minimal(task, options);
  require_moves(machine.next, task.next[0].size());
  if (!machine.outputs.empty() && machine.outputs.size() != machine.next.size()) {
    throw InputError(
        "the machine's states and outputs differ in number; give one a state, or none");
  }
  std::map<std::size_t, const Input*> first_in;
  for (const Input& input : minimal.one_of_each()) {
    const auto [earlier, is_new] = first_in.try_emplace(state_after(machine.next, input), &input);
    if (is_new) continue;
    const auto [first, second] = minimal.extended(*earlier->second, input);
    const std::size_t state = state_after(machine.next, first.tokens);
    if (state != state_after(machine.next, second.tokens) || first.wanted == second.wanted) {
      report_broken("two inputs do not collide");
    }
    if (machine.outputs.empty())
      return {{first, second}, fmt::format("both end in state {}", state)};
    return {
        {machine.outputs[state] == first.wanted ? second : first},
        fmt::format("it ends in state {}, which another input needs for another output", state)};
  }
  return {{},
          fmt::format("the machine keeps apart {} inputs, one for each state that the task needs",
                      first_in.size())};
}

BoundRecipe recurrent_states_bound() {
  return {"recurrent-states",
          "Cooper et al.",
          "a pure recurrence needs every state of a hybrid task's minimal automaton",
          automaton_task_parameters(),
          check_recurrent_states,
          "one row a state from 0: the next for each token, and then the class from 1 or nothing",
          kOwnTaskHelp,
          attack_recurrent_states};
}

}  // namespace attest
