// What the two orders of the method `bounds` share.
#pragma once

#include <span>

#include "check/kernel/fast_condition.hpp"
#include "check/method.hpp"

namespace attest {

/// One case for each token that a row can hold. The options must outlive the cursor. A row whose
/// search needs more than `most_branches` is open.
std::unique_ptr<Cursor> make_pair_cursor(const Evaluator& evaluator);
std::unique_ptr<Cursor> make_triple_cursor(const Evaluator& evaluator, const Options& options,
                                           std::size_t most_branches);

/// Judges a row from the total weights of its token cells and its blank cells, in doubles.
class MeanJudge {
 public:
  explicit MeanJudge(const StoredModel& model) : store_(model.store), mlp_(model.layers[0].mlp) {}

  /// Whether every mean that these weights allow gives the output, within the integer bits so far.
  bool is_right(const FastInterval& tokens, const FastInterval& blanks, bool match);

  FastStore& store() { return store_; }

 private:
  FastStore store_;
  std::optional<FastMachine> mlp_;
  FastValues values_;
};

/// Judges a row from its cells, exactly.
Outcome judge_cells(ForwardPass& pass, const std::vector<Cell>& cells, bool match);

/// Which tokens complete a match. It tries whole ranges of tokens at once, on intervals.
class Partners {
 public:
  /// The task must be an Exists on tokens alone.
  explicit Partners(Evaluator& evaluator);

  /// One flag for each token, at token − 1. `others` are the row's token and any further members.
  const std::vector<std::uint8_t>& of(std::span<const Token> others);

 private:
  void clear_misses(std::size_t condition, Token first, Token last);

  std::vector<FastCondition> conditions_;
  std::vector<FastMachine> machines_;
  std::span<const Token> others_;
  std::vector<std::uint8_t> flags_;
};

/// Each token's query and keys in doubles, in that order. The blank is token 0.
std::vector<FastValues> fast_projections(const StoredModel& model);

/// Sorted by token, with no empty run.
Runs sorted_and_merged(const Runs& runs);

}  // namespace attest
