// Judges eight inputs at once, which differ in their last token. It suits a model of one head with
// one value coordinate, of any order, mask or embedding, and an Exists task.
//
// Every cell's weight w and product w·v is tabulated, with w within a relative δ of the truth, or
// else below 2^-860. By the bound in fast_head.hpp, a row's mean is then within one fixed margin of
// S/D. So comparing S with multiples of D shows that the mean lies where the output is settled.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "kernel/fast_cells.hpp"
#include "kernel/fast_condition.hpp"
#include "kernel/fast_embedding.hpp"
#include "kernel/staged_sums.hpp"

namespace attest {

class LaneKernel {
 public:
  /// Null if the claim does not suit, or the tables would be too large. `choices` lists the tokens
  /// at each position.
  static std::unique_ptr<LaneKernel> make(Evaluator& evaluator,
                                          std::vector<std::vector<Token>> choices);

  LaneKernel(Evaluator& evaluator, std::vector<std::vector<Token>> choices);
  LaneKernel(const LaneKernel&) = delete;
  LaneKernel(LaneKernel&&) = delete;
  LaneKernel& operator=(const LaneKernel&) = delete;
  LaneKernel& operator=(LaneKernel&&) = delete;
  ~LaneKernel() = default;

  /// The cells that fill() computes. It must be called before judge().
  [[nodiscard]] double cells_to_fill() const;
  void fill();

  /// One outcome for each choice at the last position. `digits` index the choices, and those before
  /// `changed` are as in the last call.
  const std::vector<Outcome>& judge(const std::vector<std::size_t>& digits, std::size_t changed);

 private:
  static constexpr std::size_t kLanes = 8;
  static constexpr std::size_t kHalf = kLanes / 2;
  /// The compiler's vector type: one AVX2 register, or two of SSE2 or NEON.
  using Half = double __attribute__((vector_size(kHalf * sizeof(double))));

  struct alignas(64) Terms {
    Half low_weights{};
    Half high_weights{};
    Half low_products{};
    Half high_products{};

    [[gnu::always_inline]] void add(const Terms& other) {
      low_weights += other.low_weights;
      high_weights += other.high_weights;
      low_products += other.low_products;
      high_products += other.high_products;
    }
  };
  /// One bit for each lane.
  struct Matches {
    unsigned lanes = 0;

    void add(const Matches& other) { lanes |= other.lanes; }
  };
  struct Batch {
    StagedSums<Terms> terms;
    StagedSums<Matches> matches;
  };
  /// A mean whose S/D lies in here surely gives the output.
  struct Window {
    double lowest = kInfinity;
    double highest = -kInfinity;
  };

  template <class Visit>
  void for_each_lane(std::size_t batch, std::size_t row, std::span<const TuplePlan::Member> tuple,
                     const std::vector<std::size_t>& digits, const Visit& visit);
  void fill_terms();
  void fill_matches();
  void set_windows(const FastInterval& values, double uncertainty, double relative_error);
  [[nodiscard]] unsigned settled_lanes(const Terms& sums) const;
  void judge_batches(const std::size_t* digits, std::size_t changed);
  void judge_batches_with_avx2(const std::size_t* digits, std::size_t changed);

  Evaluator* evaluator_;
  const StoredModel* model_;
  std::vector<std::vector<Token>> choices_;
  std::size_t task_arity_;
  FastStore store_;
  Frame frame_;
  FastEmbedding embedding_;
  FastCells cells_;
  TuplePlan witnesses_;
  std::vector<Batch> batches_;
  std::array<Window, 2> windows_;  // for the outputs 0 and 1
  bool fresh_ = true;
  std::vector<Outcome> outcomes_;
};

}  // namespace attest
