#pragma once

#include <cstdint>
#include <vector>

#include "kernel/fast_store.hpp"
#include "kernel/tuple_plan.hpp"
#include "model/evaluator.hpp"

namespace attest {

/// One condition of an Exists. Its answers go into a table over the variables that it reads.
class FastCondition {
 public:
  /// There is no table if it would have more than `most_entries` entries.
  FastCondition(Evaluator& evaluator, std::size_t index, std::size_t most_entries);

  [[nodiscard]] bool reads_tokens() const { return machine_.program().reads(Source::token); }
  [[nodiscard]] bool reads_own_position() const {
    return machine_.program().variables().contains({Source::position, 0});
  }
  /// Whether it may divide by zero, miss a look-up or leave a function's domain.
  [[nodiscard]] bool may_have_no_value() const;

  /// `read` gives the token or the position that a Variable names.
  template <class Read>
  bool holds(const Read& read) {
    if (table_.empty()) return compute(read);
    std::size_t entry = 0;
    for (const Variable& variable : machine_.program().variables()) {
      entry += (read(variable) - 1) * strides_[variable.index].of(variable.source);
    }
    if (table_[entry] == Answer::unknown) table_[entry] = compute(read) ? Answer::yes : Answer::no;
    return table_[entry] == Answer::yes;
  }

  /// The same for a row and a tuple of rows, which count from 0.
  [[gnu::always_inline]] bool holds(const Token* tokens, std::size_t row,
                                    const TuplePlan::Member* tuple) {
    if (!table_.empty()) {
      std::size_t entry = strides_[0].at(tokens, row);
      for (std::size_t k = 1; k < strides_.size(); ++k) {
        entry += strides_[k].at(tokens, tuple[k - 1]);
      }
      if (table_[entry] != Answer::unknown) return table_[entry] == Answer::yes;
    }
    return learn(tokens, row, tuple);
  }

 private:
  enum class Answer : std::uint8_t { unknown, no, yes };
  /// In the table, for one member of a tuple. One that is not read is 0.
  struct Strides {
    std::size_t token = 0;
    std::size_t position = 0;

    std::size_t& of(Source source) { return source == Source::token ? token : position; }
    [[nodiscard]] std::size_t at(const Token* tokens, std::size_t row) const {
      return (tokens[row] - 1) * token + row * position;
    }
  };

  bool learn(const Token* tokens, std::size_t row, const TuplePlan::Member* tuple);

  template <class Read>
  [[gnu::noinline]] bool compute(const Read& read) {
    const Trouble trouble = machine_.run([&](const Variable& variable) {
      return FastInterval(static_cast<double>(read(variable)));
    });
    if (trouble == Trouble::none && machine_.output(0).is_point()) {
      return machine_.output(0).lower() != 0;
    }
    std::vector<Token> tokens(strides_.size());
    std::vector<std::size_t> positions(strides_.size());
    for (const Variable& variable : machine_.program().variables()) {
      (variable.source == Source::token ? tokens : positions)[variable.index] = read(variable);
    }
    return oracle_->condition_holds(index_, tokens, positions);
  }

  Oracle* oracle_;
  std::size_t index_;
  FastMachine machine_;
  std::vector<Strides> strides_;  // the row's own come first
  std::vector<Answer> table_;
};

/// Whether the row and the tuple, which count from 0, meet every condition.
[[gnu::always_inline]] inline bool all_hold(std::vector<FastCondition>& conditions,
                                            const Token* tokens, std::size_t row,
                                            const TuplePlan::Member* tuple) {
  auto condition = conditions.begin();
  while (condition != conditions.end() && condition->holds(tokens, row, tuple)) ++condition;
  return condition == conditions.end();
}

/// All conditions of the evaluator's task, which must be an Exists.
std::vector<FastCondition> fast_conditions(Evaluator& evaluator, std::size_t most_entries);

}  // namespace attest
