#pragma once

#include "lower_bounds/state_table.hpp"

namespace attest {

/// Tells apart the states of a task that some suffix makes answer differently.
class StateClasses {
 public:
  enum class Suffixes { up_to_length, of_exact_length };

  /// The task must outlive it. Throws InputError if some position may give any output.
  StateClasses(const Automaton& task, Suffixes suffixes, const Options& options);

  /// Takes suffixes one token longer. Returns whether there are more classes than before.
  bool lengthen();

  [[nodiscard]] std::size_t class_of(std::size_t state, std::size_t length) const {
    return by_length_[length][state];
  }
  [[nodiscard]] std::size_t class_of(std::size_t state) const { return by_length_.back()[state]; }

  /// For states whose classes differ at this length. With up_to_length it is a shortest one.
  [[nodiscard]] Input suffix_between(std::size_t first, std::size_t second,
                                     std::size_t length) const;
  [[nodiscard]] std::size_t length() const { return by_length_.size() - 1; }

 private:
  const Automaton* task_;
  Suffixes suffixes_;
  const Options* options_;
  std::vector<std::vector<std::size_t>> by_length_;
  std::size_t count_ = 0;
};

/// For each state that some nonempty input reaches, the shortest such input, and then the first.
std::vector<Input> shortest_inputs(const Moves& moves);

}  // namespace attest
