#include "kernel/fast_layer.hpp"

namespace attest {

FastLayer::FastLayer(const KernelContext& context, std::size_t index)
    : context_(context),
      index_(index),
      computes_blank_(frame().has_blank && index + 1 < context.pass->model().layers.size()),
      output_(stored().mlp ? stored().mlp->output_count() : stored().mixed_width,
              frame().blank_row + 1) {
  if (stored().mlp) mlp_.emplace(*stored().mlp);
}

}  // namespace attest
