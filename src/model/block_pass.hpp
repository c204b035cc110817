// The plain evaluator on the pieces of one Block, for those who make a head's cells or its mean in
// their own way.
#pragma once

#include "model/forward_pass.hpp"

namespace attest {

/// A row's query, keys and values for one head, from the block's input.
Wires project(ForwardPass& pass, Wire head, const Values& input);

/// The block's output, from its input and the stored mean of each head.
Values combine(ForwardPass& pass, const Block& block, Values input, std::vector<Values> means);

}  // namespace attest
