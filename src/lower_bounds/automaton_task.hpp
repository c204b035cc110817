// The task of the two bounds on automata: a hybrid's, or that of the user's model.
#pragma once

#include "lower_bounds/bound_recipe.hpp"

namespace attest {

std::vector<Parameter> automaton_task_parameters();

struct AutomatonTask {
  AutomatonTask(const Arguments& arguments, const Suspect& suspect);

  /// "a,b,0"
  [[nodiscard]] std::string spell(const Input& input) const;

  Automaton automaton;
  /// Holds only the readout, and the names of tokens and classes.
  Model names;
  std::size_t classes = 0;
  NamedValues parameters;
};

inline constexpr const char* kOwnTaskHelp = "a model whose task, an automaton, is used instead";

/// What the task wants after these tokens.
HardInput task_input(const Automaton& task, Input tokens);

}  // namespace attest
