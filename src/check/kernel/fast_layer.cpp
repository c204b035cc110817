#include "check/kernel/fast_layer.hpp"

namespace attest {

FastLayer::FastLayer(const KernelContext& context, std::size_t index)
    : context_(context),
      index_(index),
      computes_blank_(frame().has_blank && index + 1 < context.pass->model().layers.size()),
      output_(stored().mlp ? stored().mlp->output_count() : stored().mixed_width,
              frame().blank_row + 1) {
  if (stored().mlp) mlp_.emplace(*stored().mlp);
}

bool FastLayer::apply_mlp(FastValues& values) {
  if (!mlp_) return true;
  if (mlp_->run([&](const Variable& variable) { return values[variable.index]; }) != Trouble::none) {
    return false;
  }
  values.resize(mlp_->output_count());
  for (std::size_t d = 0; d < values.size(); ++d) values[d] = mlp_->output(d);
  return store().store(values);
}

}  // namespace attest
