#pragma once

#include "lower_bounds/congest_graph.hpp"
#include "model/stored_model.hpp"

namespace attest {

struct CongestRun {
  /// The head's stored output at each position.
  std::vector<Values> outputs;
  std::size_t rounds = 0;
  std::size_t words_across_cut = 0;
};

/// Runs one head of the first layer as messages. In a round, an edge carries one word each way: a
/// number, or an exact sum Σ a·e^r. The format must round, the head must have order 2, and its κ
/// may read only the two edges between the row and the key. It may throw as a forward pass does.
CongestRun run_as_messages(const CongestGraph& graph, const StoredModel& model, std::size_t head,
                           const Input& input);

}  // namespace attest
