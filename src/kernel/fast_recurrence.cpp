// A recurrence in the kernel: an automaton over state ids, filled in as states are met.
#include <array>

#include "kernel/fast_block.hpp"

namespace attest {
namespace {

class FastRecurrence final : public FastBlock {
 public:
  FastRecurrence(const KernelContext& context, const Block& block)
      : FastBlock(context, block),
        states_(mixed_width()),
        moves_(2),
        state_before_(frame().blank_row + 1) {
    const auto& [by_token, initial, blank] = model().get<step::Recur>(block.mixer);
    for (const StoredAffine& map : by_token) by_token_.push_back(to_fast(map));
    state_before_[0] = states_.intern(FastValues(initial.begin(), initial.end()).data());
    blank_ = FastValues(blank.begin(), blank.end());
  }

  bool run() override {
    output().first_changed = frame().first_changed;
    for (std::size_t row = frame().first_changed; row < frame().rows; ++row) {
      const std::optional<Move> move = follow(state_before_[row], frame().tokens[row]);
      if (!move) return false;
      state_before_[row + 1] = move->state;
      output().set(row, move->output, frame());
    }
    if (!computes_blank() || output().ids[frame().blank_row] != kNoId) return true;
    FastValues blank = blank_;
    if (!apply_mlp(blank)) return false;
    output().set(frame().blank_row, output().pool.intern(blank.data()), frame());
    return true;
  }

  [[nodiscard]] std::size_t bytes() const override {
    return output_bytes() + states_.bytes() + moves_.bytes();
  }

 private:
  struct Move {
    Id state;
    Id output;
  };

  std::optional<Move> follow(Id state, Token token) {
    const std::array<std::uint64_t, 2> key{state, token};
    if (const Id known = moves_.find(key.data()); known != kNoId) return results_[known];
    FastValues values;
    by_token_[token - 1].append_image(FastOperations(), states_[state].data(), values);
    if (!store().store(values)) return {};
    const Id next = states_.intern(values.data());
    if (!apply_mlp(values)) return {};
    moves_.intern(key.data());
    return results_.emplace_back(Move{next, output().pool.intern(values.data())});
  }

  std::vector<FastAffine> by_token_;
  FastValues blank_;
  VectorPool<FastInterval> states_;
  VectorPool<std::uint64_t> moves_;
  std::vector<Move> results_;
  std::vector<Id> state_before_;  // by row
};

}  // namespace

std::unique_ptr<FastBlock> make_fast_recurrence(const KernelContext& context, const Block& block) {
  return std::make_unique<FastRecurrence>(context, block);
}

}  // namespace attest
