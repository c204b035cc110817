#pragma once

#include <memory>
#include <optional>

#include "kernel/fast_store.hpp"
#include "kernel/frame.hpp"
#include "model/forward_pass.hpp"

namespace attest {

/// What the blocks of one kernel share.
struct KernelContext {
  ForwardPass* pass;
  const FastStore* store;
  const Frame* frame;
};

/// One Block in the kernel: it turns the ids of its input rows into ids of output rows.
class FastBlock {
 public:
  FastBlock(const KernelContext& context, const Block& block);
  FastBlock(const FastBlock&) = delete;
  FastBlock(FastBlock&&) = delete;
  FastBlock& operator=(const FastBlock&) = delete;
  FastBlock& operator=(FastBlock&&) = delete;
  virtual ~FastBlock() = default;

  /// False if doubles cannot enclose some row, or cannot rule out a fault or a larger I.
  virtual bool run() = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  Streams& output() { return output_; }

 protected:
  bool apply_mlp(FastValues& values) { return store().apply(mlp_, values); }

  [[nodiscard]] const KernelContext& context() const { return context_; }
  [[nodiscard]] const Frame& frame() const { return *context_.frame; }
  [[nodiscard]] const FastStore& store() const { return *context_.store; }
  [[nodiscard]] const Block& block() const { return *block_; }
  [[nodiscard]] const StoredModel& model() const { return context_.pass->model(); }
  [[nodiscard]] std::size_t mixed_width() const {
    return model().network->steps[block_->mixer].width;
  }
  [[nodiscard]] bool computes_blank() const { return computes_blank_; }
  [[nodiscard]] std::size_t output_bytes() const { return output_.pool.bytes(); }

 private:
  KernelContext context_;
  const Block* block_;
  bool computes_blank_;
  std::optional<FastMachine> mlp_;
  Streams output_;
};

std::unique_ptr<FastBlock> make_fast_attention(const KernelContext& context, const Block& block,
                                               const Streams& input);
std::unique_ptr<FastBlock> make_fast_recurrence(const KernelContext& context, const Block& block);

}  // namespace attest
