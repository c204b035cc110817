#include "model/oracle.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "model/structure.hpp"
#include "numeric/default_rounding.hpp"
#include "support/cancellation.hpp"

namespace attest {
namespace {

constexpr long kTaskBits = 256;

template <class Read>
Output run_task_expression(ExactMachine& machine, const Read& read) {
  const Trouble trouble =
      machine.run([&](const Variable& variable) { return Enclosure(Rational(read(variable))); });
  if (trouble != Trouble::none) {
    throw InputError(fmt::format("the task or promise has no value on some input ({}); correct it",
                                 describe(trouble)));
  }
  Output output;
  for (std::size_t d = 0; d < machine.output_count(); ++d) {
    if (!machine.output(d).is_point()) {
      throw InputError("the task or promise gives an irrational or undecided value; make it exact");
    }
    output.push_back(machine.output(d).lower());
  }
  return output;
}

Output run_on_input(ExactMachine& machine, const Runs& input, std::size_t row) {
  return run_task_expression(machine, [&](const Variable& variable) {
    if (variable.source == Source::count) {
      std::size_t count = 0;
      for (const TokenRun& run : input) count += run.token == variable.index ? run.count : 0;
      return count;
    }
    const std::size_t position = variable.index == 0 ? row + 1 : variable.index;
    return variable.source == Source::token ? input[position - 1].token : position;
  });
}

bool is_symmetric_graph(const Runs& rows) {
  for (std::size_t i = 1; i <= rows.size(); ++i) {
    for (std::size_t j = 1; j < i; ++j) {
      const std::size_t nodes = rows.size();
      if (has_edge(rows[i - 1].token, j, nodes) != has_edge(rows[j - 1].token, i, nodes)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

std::optional<std::string> why_unreadable(const Output& output, Readout readout,
                                          std::size_t width) {
  if (readout == Readout::value && output.size() != width) {
    return fmt::format("the task wants {} numbers at a position; make it want {}", output.size(),
                       width);
  }
  if (readout == Readout::argmax &&
      (output.size() != 1 || !is_integer(output[0]) || output[0] < 1 || output[0] > width)) {
    return fmt::format("the task wants something that is no class; give one from 1 to {}", width);
  }
  return {};
}

Oracle::Oracle(const Claim& claim) : claim_(&claim), output_width_(output_width(claim.model)) {
  if (const auto* exists = std::get_if<Exists>(&claim.task.rule)) {
    for (const Expr& condition : exists->conditions) {
      machines_.push_back(make_machine({condition}, kTaskBits));
    }
  } else if (const auto* formula = std::get_if<Formula>(&claim.task.rule)) {
    machines_.push_back(make_machine({formula->when}, kTaskBits));
    machines_.push_back(make_machine(formula->output, kTaskBits));
  }
  if (const auto& condition = claim.task.promise.condition) {
    promise_ = make_machine({*condition}, kTaskBits);
  }
}

bool Oracle::promises(const Runs& input) {
  const Promise& promise = claim_->task.promise;
  for (std::size_t i = 0; i < input.size() && !promise.allowed.empty(); ++i) {
    const std::vector<Token> allowed = allowed_tokens(*claim_, i + 1);
    if (!std::binary_search(allowed.begin(), allowed.end(), input[i].token)) return false;
  }
  return (!promise.symmetric_graph || is_symmetric_graph(input)) && passes_filters(input);
}

bool Oracle::passes_filters(const Runs& input) {
  const Task& task = claim_->task;
  if (promise_ && run_on_input(*promise_, input, 0)[0] == 0) return false;
  if (task.promise.callback && !call_user(task.promise.callback, spell_out(input))) return false;
  const auto* table = std::get_if<Table>(&task.rule);
  return table == nullptr || table->rows.contains(spell_out(input));
}

bool Oracle::condition_holds(std::size_t condition, const std::vector<Token>& tokens,
                             const std::vector<std::size_t>& positions) {
  return run_task_expression(machines_[condition], [&](const Variable& variable) {
           return (variable.source == Source::token ? tokens : positions)[variable.index];
         })[0] != 0;
}

bool Oracle::is_witness(const Runs& input, std::size_t row,
                        const std::vector<std::size_t>& chosen) {
  mind_deadline();
  std::vector<Token> tokens{input[row].token};
  std::vector<std::size_t> positions{row + 1};
  for (const std::size_t index : chosen) {
    tokens.push_back(input[index].token);
    positions.push_back(index + 1);
  }
  std::size_t met = 0;
  while (met < machines_.size() && condition_holds(met, tokens, positions)) ++met;
  return met == machines_.size();
}

bool Oracle::has_witnesses(const Exists& exists, const Runs& input, std::size_t row) {
  std::vector<std::size_t> chosen(exists.arity);
  do {
    if (is_witness(input, row, chosen)) return true;
  } while (next_tuple(chosen, input.size()));
  return false;
}

std::vector<Wanted> Oracle::by_rule(const Runs& input) {
  const auto& rule = claim_->task.rule;
  if (const auto* table = std::get_if<Table>(&rule)) return table->rows.at(spell_out(input));
  if (const auto* callback = std::get_if<Callback>(&rule))
    return call_user(*callback, spell_out(input));
  std::vector<Wanted> wanted(input.size());
  std::size_t state = 0;
  for (std::size_t row = 0; row < input.size(); ++row) {
    if (const auto* automaton = std::get_if<Automaton>(&rule)) {
      state = automaton->next[state][input[row].token - 1];
      wanted[row] = automaton->outputs[state];
    } else if (!is_asked(claim_->task, row + 1)) {
      continue;
    } else if (const auto* exists = std::get_if<Exists>(&rule)) {
      wanted[row] = Output{has_witnesses(*exists, input, row) ? 1 : 0};
    } else if (run_on_input(machines_[0], input, row)[0] != 0) {
      wanted[row] = run_on_input(machines_[1], input, row);
    }
  }
  return wanted;
}

std::vector<Wanted> Oracle::wanted(const Runs& input) {
  std::vector<Wanted> wanted = by_rule(input);
  if (wanted.size() != input.size()) {
    throw InputError(fmt::format("the task gives {} outputs for {} tokens; give one a position",
                                 wanted.size(), input.size()));
  }
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    if (!is_asked(claim_->task, row + 1)) wanted[row].reset();
    if (!wanted[row]) continue;
    if (auto problem = why_unreadable(*wanted[row], claim_->model.readout, output_width_)) {
      throw InputError(*problem);
    }
  }
  return wanted;
}

Table tabulate(const Claim& claim) {
  constexpr std::size_t kMostTableRows = 1'000'000;
  constexpr std::size_t kLongestTabulated = 1000;
  std::vector<std::vector<Token>> choices;
  std::size_t inputs = 1;
  for (std::size_t position = 1; position <= claim.task.length.value(); ++position) {
    inputs *= choices.emplace_back(allowed_tokens(claim, position)).size();
    if (inputs > kMostTableRows || position > kLongestTabulated) {
      throw LimitError(
          "the task would be a table of over a million inputs, or of inputs over 1000 long; write "
          "it as a formula");
    }
  }
  Oracle oracle(claim);
  Table table;
  Input input(choices.size());
  for (std::size_t rank = 0; rank < inputs; ++rank) {
    for (std::size_t index = input.size(), rest = rank; index-- > 0;
         rest /= choices[index].size()) {
      input[index] = choices[index][rest % choices[index].size()];
    }
    mind_deadline();
    if (oracle.promises(as_runs(input))) table.rows[input] = oracle.wanted(as_runs(input));
  }
  return table;
}

}  // namespace attest
