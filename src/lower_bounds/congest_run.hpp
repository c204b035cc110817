#pragma once

#include "lower_bounds/congest_graph.hpp"
#include "model/forward_pass.hpp"

namespace attest {

struct CongestRun {
  /// The head's stored output at each position.
  std::vector<Values> outputs;
  std::size_t rounds = 0;
  std::size_t words_across_cut = 0;
};

/// Runs the model's first head as messages. In a round, an edge carries one word each way: a
/// number, or an exact sum Σ a·e^r. The format must round, the head must have order 2, and its κ
/// may read only the two edges between the row and the key. It may throw as a forward pass does.
CongestRun run_as_messages(const CongestGraph& graph, const ForwardPass& pass, const Input& input);

}  // namespace attest
