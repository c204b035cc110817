// What each part of a task does to the facts. Only its form is read, never its values.
#include <algorithm>

#include "model/facts/effects.hpp"
#include "numeric/program.hpp"

namespace attest {
namespace {

constexpr Fact kOrderedTask = Fact::no("the task's form lets it depend on the order of tokens");
constexpr Fact kOrderedPromise =
    Fact::no("the promise's form lets it depend on the order of tokens");
constexpr Fact kNoAutomaton = Fact::no("the task is not an automaton");
constexpr Fact kNoExists = Fact::no("the task does not ask for a match");

/// Whether the expressions read nothing but the row's own token and the counts.
bool reads_only_counts(const Vector& expressions) {
  const Program program(expressions);
  return std::ranges::all_of(program.variables(), [](const Variable& variable) {
    return variable.source == Source::count ||
           (variable.source == Source::token && variable.index == 0);
  });
}

/// A rule that is neither an automaton nor a match.
constexpr Facts free_rule(Fact ignores_order) {
  return {.ignores_order = ignores_order,
          .failures_persist = kNoAutomaton,
          .has_finite_state = kNoAutomaton,
          .has_extreme_inputs = kNoMatchingHead,
          .suits_kernel = kYes,
          .suits_lanes = kNoExists,
          .suits_coq = kYes};
}

/// Some inputs or some positions are left out.
constexpr Facts asks_less(Fact ignores_order, Fact suits_lanes) {
  constexpr Fact kPartial = Fact::no("the task has a promise or a list of positions");
  return {.ignores_order = ignores_order,
          .failures_persist = kPartial,
          .has_finite_state = kPartial,
          .has_extreme_inputs = Fact::no("the task has a promise"),
          .suits_kernel = kYes,
          .suits_lanes = suits_lanes,
          .suits_coq = kYes};
}

/// Whether its index makes a read depend on order is for the rule to say.
Facts read_in_a_task(Source source) {
  switch (source) {
    case Source::token:
    case Source::count:
      return kHarmless;
    case Source::position:
      return {.ignores_order = kOrderedTask,
              .failures_persist = kYes,
              .has_finite_state = kNoAutomaton,
              .has_extreme_inputs = kOrderedTask,
              .suits_kernel = kYes,
              .suits_lanes = kYes,
              .suits_coq = kYes};
    case Source::stream:
    case Source::score:
    case Source::edge:
      break;
  }
  return none_holds("the task reads the model's numbers");
}

Facts effect_of(const Exists& exists) {
  return by_field(exists, /*arity*/
                  Facts{.ignores_order = kYes,
                        .failures_persist = kNoAutomaton,
                        .has_finite_state = kNoAutomaton,
                        .has_extreme_inputs = kYes,
                        .suits_kernel = kYes,
                        .suits_lanes = kYes,
                        .suits_coq = kYes},
                  attest::effect_of(exists.conditions, read_in_a_task));
}

Facts effect_of(const Formula& formula) {
  const auto of_part = [](const Vector& part) {
    return free_rule(reads_only_counts(part) ? kYes : kOrderedTask) &
           attest::effect_of(part, read_in_a_task);
  };
  return by_field(formula, of_part(formula.output), of_part({formula.when}));
}

Facts effect_of(const Table& table) { return by_field(table, /*rows*/ free_rule(kOrderedTask)); }

Facts effect_of(const Automaton& automaton) {
  return by_field(automaton,
                  /*next*/
                  Facts{.ignores_order = kOrderedTask,
                        .failures_persist = kYes,
                        .has_finite_state = kYes,
                        .has_extreme_inputs = kNoMatchingHead,
                        .suits_kernel = kYes,
                        .suits_lanes = kNoExists,
                        .suits_coq = kYes},
                  /*outputs*/ kHarmless);
}

Facts effect_of(const Callback& /*callback*/) { return free_rule(kOrderedTask); }

/// The lanes may judge an input that a filter then drops, but they cannot make a graph's rows.
Facts effect_of(const Promise& promise) {
  const auto& [allowed, symmetric_graph, condition, callback] = promise;
  const bool is_on_counts = condition && reads_only_counts({*condition});
  return by_field(
      promise,
      only_if(!allowed.empty(), asks_less(allowed.size() == 1 ? kYes : kOrderedPromise, kYes)),
      only_if(symmetric_graph, asks_less(kOrderedPromise, Fact::no("the inputs are graphs"))),
      condition ? asks_less(is_on_counts ? kYes : kOrderedPromise, kYes) &
                      attest::effect_of({*condition}, read_in_a_task)
                : kHarmless,
      only_if(callback != nullptr, asks_less(kOrderedPromise, kYes)));
}

}  // namespace

Facts effect_of(const Task& task) {
  constexpr Facts kEveryLength{
      .ignores_order = kOrderedTask,
      .failures_persist = kYes,
      .has_finite_state = kYes,
      .has_extreme_inputs = kNoMatchingHead,
      .suits_kernel = kYes,
      .suits_lanes = kNoExists,
      .suits_coq = Fact::no("Coq proves one length at a time; give a number for N")};
  constexpr Facts kSomePositions = asks_less(kOrderedTask, Fact::no("only some rows are asked"));
  return by_field(task, only_if(!task.length, kEveryLength),
                  std::visit([](const auto& rule) { return effect_of(rule); }, task.rule),
                  only_if(!task.positions.empty(), kSomePositions), effect_of(task.promise));
}

}  // namespace attest
