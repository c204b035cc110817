// A window is too short if two inputs agree on it and want different outputs.
#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "lower_bounds/automaton_task.hpp"
#include "lower_bounds/instances.hpp"
#include "lower_bounds/state_classes.hpp"
#include "model/structure.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

constexpr std::size_t kLongestWindowedInput = 1000;

class WindowSearch {
 public:
  WindowSearch(const Automaton& task, std::size_t length, const Options& options)
      : task_(&task), classes_(task, StateClasses::Suffixes::of_exact_length, options), steps_(1) {
    if (length < 1 || length > kLongestWindowedInput) {
      throw InputError(
          fmt::format("N={} is out of range; give 1 to {}", length, kLongestWindowedInput));
    }
    steps_[0][0] = {};
    while (steps_.size() <= length) {
      classes_.lengthen();
      std::map<std::size_t, Step> further;
      for (const auto& entry : steps_.back()) {
        for (std::size_t index = 0; index < task.next[0].size(); ++index) {
          further.try_emplace(task.next[entry.first][index], Step{entry.first, index + 1});
        }
      }
      steps_.push_back(std::move(further));
    }
  }

  /// Two inputs with the same last `window` tokens that should want different outputs.
  [[nodiscard]] std::vector<HardInput> pair_for(std::size_t window) const {
    if (window + 1 >= steps_.size()) return {};
    const std::size_t before = steps_.size() - 1 - window;
    const std::size_t first = steps_[before].begin()->first;
    for (const auto& entry : steps_[before]) {
      if (classes_.class_of(first, window) == classes_.class_of(entry.first, window)) continue;
      const Input suffix = classes_.suffix_between(first, entry.first, window);
      return {through(first, before, suffix), through(entry.first, before, suffix)};
    }
    return {};
  }

 private:
  struct Step {
    std::size_t from = 0;
    Token token = 0;
  };

  [[nodiscard]] HardInput through(std::size_t state, std::size_t length,
                                  const Input& suffix) const {
    Input tokens(length);
    for (; length > 0; state = steps_[length--].at(state).from) {
      tokens[length - 1] = steps_[length].at(state).token;
    }
    tokens.insert(tokens.end(), suffix.begin(), suffix.end());
    return task_input(*task_, std::move(tokens));
  }

  const Automaton* task_;
  StateClasses classes_;
  /// By length: the states that are reached, each with a last step into it.
  std::vector<std::map<std::size_t, Step>> steps_;
};

bool defeats_window(const std::vector<HardInput>& pair, std::size_t window) {
  return pair.size() == 2 && pair[0].wanted != pair[1].wanted &&
         std::equal(pair[0].tokens.rbegin(), pair[0].tokens.rbegin() + static_cast<long>(window),
                    pair[1].tokens.rbegin());
}

NamedValues with_length(NamedValues parameters, const Arguments& arguments) {
  parameters.emplace_back("N", arguments.text("N"));
  if (arguments.has("w")) parameters.emplace_back("w", arguments.text("w"));
  return parameters;
}

BoundResult check_attention_window(const Arguments& arguments, const Suspect& suspect) {
  if (arguments.has("w")) throw InputError("w is for an attack; run the adversary, or leave w out");
  const AutomatonTask task(arguments, suspect);
  const std::size_t length = arguments.whole("N");
  const WindowSearch search(task.automaton, length, arguments.options());
  std::size_t needed = length;
  while (needed > 0 && search.pair_for(needed - 1).empty()) --needed;
  if (needed == 0)
    throw InputError(
        "at this length the task wants one output always, so there is no window to bound; try "
        "another N or task");
  BoundResult result = check_instances(
      {{needed},
       static_cast<double>(100 * length),
       [&](std::uint64_t window) { return defeats_window(search.pair_for(window), window); },
       [](std::uint64_t window) { return fmt::format("w={}", window); }},
      arguments.options());
  const std::vector<HardInput> pair = search.pair_for(needed - 1);
  result.parameters = with_length(task.parameters, arguments);
  result.checked = fmt::format(
      "for each w below {}, two inputs share their last w tokens and want different outputs; for "
      "the largest, {} and {}",
      needed, task.spell(pair[0].tokens), task.spell(pair[1].tokens));
  result.inequality = fmt::format("position {} must see the last {} tokens{}", length, needed,
                                  needed == length ? ", which is the whole input" : "");
  result.assumptions = {
      "the model has no recurrence; D layers with windows of w see D·(w - 1) + 1"};
  result.argument = "A model that sees fewer gives one output on both inputs.";
  result.figures = {{"least_window", std::to_string(needed)}};
  return result;
}

std::optional<NamedAttack> attack_attention_window(const Arguments& arguments,
                                                   const Suspect& suspect) {
  if (!arguments.has("w")) return {};
  const AutomatonTask task(arguments, suspect);
  return NamedAttack{{},
                     with_length(task.parameters, arguments),
                     attack_window(arguments.whole("w"), arguments.whole("N"), task.automaton,
                                   arguments.options()),
                     task.names};
}

}  // namespace

Attack attack_window(std::size_t window, std::size_t length, const Automaton& task,
                     const Options& options) {
  std::vector<HardInput> pair = WindowSearch(task, length, options).pair_for(window);
  if (pair.empty()) {
    return {{}, fmt::format("the last {} tokens settle the output at position {}", window, length)};
  }
  if (!defeats_window(pair, window)) report_broken("two inputs do not defeat a window");
  return {std::move(pair), fmt::format("both end in the same {} tokens", window)};
}

BoundRecipe attention_window_bound() {
  std::vector<Parameter> parameters = automaton_task_parameters();
  parameters.push_back(
      {"N", Parameter::Kind::whole, "8", "input length", 1, kLongestWindowedInput});
  parameters.push_back({"w", Parameter::Kind::whole, "",
                        "attack a model that sees this many tokens", 0, kLongestInput});
  return {"attention-window",
          "Cooper et al.",
          "pure attention must see the whole input of a hybrid task",
          parameters,
          check_attention_window,
          {},
          kOwnTaskHelp,
          attack_attention_window};
}

}  // namespace attest
