#include "kernel/fast_block.hpp"

namespace attest {

FastBlock::FastBlock(const KernelContext& context, const Block& block)
    : context_(context),
      block_(&block),
      computes_blank_(frame().has_blank && &block != &model().network->blocks->back()),
      mlp_(fast_mlp(model(), block)),
      output_(model().network->steps[block.output()].width, frame().blank_row + 1) {}

}  // namespace attest
