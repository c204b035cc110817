// Each takes one part of a model, and finds where the model must fail whatever its other parts are.
// They throw InputError for a table of the wrong shape. A tolerance is the ε of sparse averaging.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "attest/check/check.hpp"

namespace attest {

using NumberTable = std::vector<std::vector<Rational>>;

struct HardInput {
  /// Either tokens, or for sparse averaging one data vector a position and the subset that
  /// `position` asks for.
  Input tokens;
  NumberTable data = {};
  Subset subset = {};
  std::size_t position = 0;
  Output wanted = {};
};

struct Attack {
  /// One input on which the model fails, or two that it cannot tell apart and so fails on at least
  /// one of. None if the bound does not apply, which does not make the model right.
  std::vector<HardInput> inputs;
  std::string reason;
  /// For sparse averaging: the model is off by at least this, which is more than the tolerance.
  std::optional<Rational> error = {};
};

/// One row for each subset of 1 to N − 1, or of 1 to N, in lexicographic order: the stored
/// embedding of position N when it asks for that subset and holds the datum 0.
Attack attack_embedding(const NumberTable& embeddings, std::size_t length, std::size_t subset_size,
                        const Rational& tolerance);

/// The first layer of a fully connected network: its columns for the data, position by position.
Attack attack_first_layer(const NumberTable& weights, std::size_t data_width,
                          std::size_t subset_size, const Rational& tolerance,
                          const Options& options = {});

/// The keys of one head whose values are the data. Without a `query` function in the unit, the
/// input that is found defeats every query.
Attack attack_keys(const AveragingUnit& unit, const Options& options = {});

/// moves[state] is the next state after a datum of 1 and after one of −1, or such a pair for each
/// of the first `bits` positions. The machine starts in state 0, and N = 2·bits + 1.
Attack attack_memory(const std::vector<std::vector<std::size_t>>& moves, std::size_t bits,
                     const Rational& tolerance);

/// A machine whose output is read from its state. Its `outputs` may be left empty.
Attack attack_states(const Automaton& machine, const Automaton& task, const Options& options = {});

/// Any model whose output at position `length` depends only on the last `window` tokens.
Attack attack_window(std::size_t window, std::size_t length, const Automaton& task,
                     const Options& options = {});

}  // namespace attest
