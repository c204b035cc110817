// A recurrence in the kernel: an automaton over state ids, filled in as states are met.
#include <array>

#include "kernel/fast_layer.hpp"

namespace attest {
namespace {

class FastRecurrence final : public FastLayer {
 public:
  FastRecurrence(const KernelContext& context, std::size_t index)
      : FastLayer(context, index),
        states_(stored().mixed_width),
        moves_(2),
        state_before_(frame().blank_row + 1) {
    const StoredRecurrence& recurrence = *stored().recurrence;
    for (const StoredAffine& step : recurrence.steps) steps_.push_back(to_fast(step));
    const FastValues initial(recurrence.initial.begin(), recurrence.initial.end());
    state_before_[0] = states_.intern(initial.data());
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
    FastValues blank(stored().recurrence->blank.begin(), stored().recurrence->blank.end());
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
    steps_[token - 1].append_image(states_[state].data(), values);
    if (!store().store(values)) return {};
    const Id next = states_.intern(values.data());
    if (!apply_mlp(values)) return {};
    moves_.intern(key.data());
    return results_.emplace_back(Move{next, output().pool.intern(values.data())});
  }

  std::vector<FastAffine> steps_;
  VectorPool<FastInterval> states_;
  VectorPool<std::uint64_t> moves_;
  std::vector<Move> results_;
  std::vector<Id> state_before_;  // by row
};

}  // namespace

std::unique_ptr<FastLayer> make_fast_recurrence(const KernelContext& context, std::size_t index) {
  return std::make_unique<FastRecurrence>(context, index);
}

}  // namespace attest
