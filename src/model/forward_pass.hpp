#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/stored_model.hpp"
#include "numeric/softmax.hpp"

namespace attest {

/// One row of a layer: `count` equal tokens from `position` on, or the blank, which comes last.
struct Slot {
  Token token;
  std::size_t position;
  std::size_t count;
  Values stream;
};

/// A slot as one head sees it.
struct Projection {
  Values query;
  std::vector<Values> keys;
  std::vector<Values> values;
};

Projection project(const StoredHead& head, const Values& stream);

/// Every slot as one head sees it.
class Projections {
 public:
  Projections(const StoredHead& head, const std::vector<Slot>& slots);

  [[nodiscard]] std::vector<const Projection*> each() const;

 private:
  std::vector<Projection> projections_;
};

/// The cell of `row` that reads `keys`, before any age bias or κ.
Cell plain_cell(const StoredHead& head, const Projection& row,
                const std::vector<const Projection*>& keys);

/// Where to record a row's attention, or null to skip it.
using TraceSink = std::function<std::vector<HeadTrace>*(std::size_t row)>;

/// The semantics of a model, at one working precision. Any step may throw TooWide or Faulted.
/// One for each thread.
class ForwardPass {
 public:
  explicit ForwardPass(std::shared_ptr<const StoredModel> model);

  /// The last layer's vector for each run.
  std::vector<Values> run(const Runs& input, const TraceSink& sink = {});

  /// A head's stored output for one row.
  Values attend(std::size_t layer, std::size_t head, const std::vector<Slot>& slots,
                const std::vector<const Projection*>& projections, std::size_t row,
                HeadTrace* trace = nullptr);
  /// The stored softmax mean of a head's cells.
  Values store_mean(const StoredHead& head, const std::vector<Cell>& cells);
  /// A recurrence's next stored state.
  Values advance(std::size_t layer, const Values& state, Token token);
  /// An attention layer's output, from its input and its heads' outputs.
  Values combine(std::size_t layer, const Values& input, const std::vector<Values>& head_outputs);
  /// The layer's stored MLP output, or `mixed` itself if it has no MLP.
  Values apply_mlp(std::size_t layer, const Values& mixed);

  [[nodiscard]] const StoredModel& model() const { return *model_; }
  /// Covers the constants, and all that was stored since the last run began.
  [[nodiscard]] long integer_bits() const { return store_.integer_bits(); }

 private:
  std::vector<Values> run_layer(std::size_t layer, const std::vector<Slot>& slots,
                                const TraceSink& sink);
  Enclosure apply_kappa(ExactMachine& kappa, const Enclosure& score,
                        const std::vector<const Slot*>& members);

  std::shared_ptr<const StoredModel> model_;
  Store store_;
  std::vector<std::optional<ExactMachine>> mlps_;
  std::vector<std::vector<std::optional<ExactMachine>>> kappas_;
};

}  // namespace attest
