// Facts that are read off a claim's structure. The soundness of each method rests on them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "attest/model/task.hpp"

namespace attest {

inline constexpr Token kBlank = 0;
inline constexpr std::size_t kLongestInput = 1'000'000'000'000'000;

/// The width of a layer's vectors before its MLP, and after it.
std::size_t mixed_width(const Layer& layer, std::size_t input_width);
std::size_t output_width(const Layer& layer, std::size_t input_width);
std::size_t output_width(const Model& model);

/// Every head of every layer.
std::vector<const Head*> heads_of(const Model& model);

/// Whether a token's row sees a token's position.
bool is_visible(const Mask& mask, std::size_t row, std::size_t position);

/// Whether the adjacency row `token` has an edge to `position`, in a graph of `nodes` nodes.
inline bool has_edge(Token token, std::size_t position, std::size_t nodes) {
  return (((token - 1) >> (nodes - position)) & 1U) != 0;
}

/// What makes the order of the tokens matter. If nothing does, then reordering an input reorders
/// both the model's outputs and the wanted ones, and keeps the promise.
std::optional<std::string> why_order_matters(const Claim& claim);

/// Whether an input fails whenever its start does: the model never looks ahead, and the task is an
/// automaton that asks of every position of every input.
bool failures_persist(const Claim& claim);

/// Whether that many tokens are an input, or a start of one whose failure would persist.
bool can_run_on(const Claim& claim, std::size_t length);

/// Whether the task's list of positions, if it has one, includes this one.
bool is_asked(const Task& task, std::size_t position);

/// Whether inputs must be tested against the promise one by one.
bool filters_inputs(const Task& task);
bool has_promise(const Task& task);
/// Whether the task or its promise is a function, which only tabulate() can write down.
bool has_callback(const Task& task);

/// The tokens that the promise's lists allow at a position, rising.
std::vector<Token> allowed_tokens(const Claim& claim, std::size_t position);

/// The attention cells in one forward pass over this many tokens, at most.
Integer cells_per_input(const Model& model, std::size_t tokens);

/// Counts through all tuples of digits below `base`, the last digit fastest.
bool next_tuple(std::vector<std::size_t>& digits, std::size_t base);

/// Sorted by token, with no empty run.
Runs sorted_and_merged(const Runs& runs);

}  // namespace attest
