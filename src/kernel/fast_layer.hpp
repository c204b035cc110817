#pragma once

#include <memory>
#include <optional>

#include "kernel/fast_store.hpp"
#include "kernel/frame.hpp"
#include "model/forward_pass.hpp"

namespace attest {

/// What the layers of one kernel share.
struct KernelContext {
  ForwardPass* pass;
  const FastStore* store;
  const Frame* frame;
};

/// One layer of the kernel: it turns the ids of its input rows into ids of output rows.
class FastLayer {
 public:
  FastLayer(const KernelContext& context, std::size_t index);
  FastLayer(const FastLayer&) = delete;
  FastLayer(FastLayer&&) = delete;
  FastLayer& operator=(const FastLayer&) = delete;
  FastLayer& operator=(FastLayer&&) = delete;
  virtual ~FastLayer() = default;

  /// False if doubles cannot enclose some row, or cannot rule out a fault or a larger I.
  virtual bool run() = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  Streams& output() { return output_; }

 protected:
  bool apply_mlp(FastValues& values) { return store().apply(mlp_, values); }

  [[nodiscard]] const KernelContext& context() const { return context_; }
  [[nodiscard]] const Frame& frame() const { return *context_.frame; }
  [[nodiscard]] const FastStore& store() const { return *context_.store; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const StoredLayer& stored() const { return context_.pass->model().layers[index_]; }
  [[nodiscard]] bool computes_blank() const { return computes_blank_; }
  [[nodiscard]] std::size_t output_bytes() const { return output_.pool.bytes(); }

 private:
  KernelContext context_;
  std::size_t index_;
  bool computes_blank_;
  std::optional<FastMachine> mlp_;
  Streams output_;
};

std::unique_ptr<FastLayer> make_fast_attention(const KernelContext& context, std::size_t index,
                                               const Streams& input);
std::unique_ptr<FastLayer> make_fast_recurrence(const KernelContext& context, std::size_t index);

}  // namespace attest
