#include "kernel/lane_kernel.hpp"

#include "kernel/fast_head.hpp"
#include "kernel/settled_range.hpp"

namespace attest {
namespace {

constexpr double kMostLaneEntries = 200'000;
constexpr double kNegligibleWeight = 0x1p-860;

}  // namespace

std::unique_ptr<LaneKernel> LaneKernel::make(Evaluator& evaluator,
                                             std::vector<std::vector<Token>> choices) {
  if (!evaluator.facts().suits_lanes || evaluator.first_pass() == nullptr) return nullptr;
  const Network& network = evaluator.network();
  const std::size_t arity = std::max(network.get<step::Attend>(network.first_head()).keys.size(),
                                     std::get<Exists>(evaluator.task().rule).arity);
  if (std::pow(choices.size(), arity + 1) > kMostLaneEntries) return nullptr;
  auto kernel = std::make_unique<LaneKernel>(evaluator, std::move(choices));
  if (kernel->cells_.active().size() != 1 || kernel->cells_to_fill() > kLanes * kMostLaneEntries) {
    return nullptr;
  }
  return kernel;
}

LaneKernel::LaneKernel(Evaluator& evaluator, std::vector<std::vector<Token>> choices)
    : evaluator_(&evaluator),
      model_(&evaluator.first_pass()->model()),
      choices_(std::move(choices)),
      task_arity_(std::get<Exists>(evaluator.task().rule).arity),
      store_(*model_),
      frame_(choices_.size(), model_->embedding().blank.has_value(), false),
      embedding_(*model_, frame_),
      cells_(*model_, model_->network->first_head(), store_, frame_, embedding_.streams()),
      witnesses_(choices_.size(), false, task_arity_, [](auto&&...) { return true; }),
      outcomes_(choices_.back().size()) {
  std::vector<std::size_t> radices;
  for (std::size_t k = 0; k + 1 < choices_.size(); ++k) radices.push_back(choices_[k].size());
  batches_.push_back(
      {{cells_.plan(), cells_.arity(), radices}, {witnesses_, task_arity_, radices}});
}

double LaneKernel::cells_to_fill() const {
  return (batches_[0].terms.size() + batches_[0].matches.size() / 4) *
         static_cast<double>(std::max(kLanes, outcomes_.size()));
}

/// Puts the tokens that an entry reads into the frame, for each lane in turn.
template <class Visit>
void LaneKernel::for_each_lane(std::size_t batch, std::size_t row,
                               std::span<const TuplePlan::Member> tuple,
                               const std::vector<std::size_t>& digits, const Visit& visit) {
  const auto place = [&](std::size_t position, std::size_t digit) {
    frame_.tokens[position] = choices_[position][digit];
    embedding_.embed(position);
  };
  const std::size_t last = digits.size();
  if (row < last) place(row, digits[row]);
  for (const std::size_t member : tuple) {
    if (member < last) place(member, digits[member]);
  }
  const bool varies = row == last || std::ranges::find(tuple, last) != tuple.end();
  const std::size_t lanes = std::min(kLanes, outcomes_.size() - batch * kLanes);
  for (std::size_t lane = 0; lane < lanes; lane = varies ? lane + 1 : lanes) {
    place(last, batch * kLanes + lane);
    visit(lane, varies ? lane + 1 : lanes);
  }
}

void LaneKernel::fill() {
  batches_.resize((outcomes_.size() + kLanes - 1) / kLanes, Batch(batches_[0]));
  fill_terms();
  fill_matches();
}

void LaneKernel::fill_terms() {
  const std::size_t alphabet = model_->network->alphabet();
  std::vector<double> shifts(choices_.size() * alphabet, -kInfinity);
  const auto shift = [&](std::size_t row) -> double& {
    return shifts[row * alphabet + frame_.tokens[row] - 1];
  };
  const auto tuple = [&](std::size_t cell) {
    return std::span(cells_.plan().tuple(cell), cells_.arity());
  };
  const auto score = [&](std::size_t row, std::size_t cell) {
    return cells_.score(row, cell).value_or(FastInterval::everything());
  };
  FastInterval values(kInfinity, -kInfinity);
  double uncertainty = 0;
  double relative_error = 0;
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    batches_[batch].terms.for_each([&](std::size_t row, std::size_t cell, const auto& digits) {
      for_each_lane(batch, row, tuple(cell), digits, [&](std::size_t, std::size_t) {
        shift(row) = std::max(shift(row), score(row, cell).upper());
      });
    });
  }
  if (std::ranges::count(shifts, kInfinity) > 0) std::ranges::fill(shifts, 0);
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    batches_[batch].terms.fill([&](std::size_t row, std::size_t cell, const auto& digits) {
      std::array<double, kLanes> w{};
      std::array<double, kLanes> wv{};
      for_each_lane(batch, row, tuple(cell), digits, [&](std::size_t lane, std::size_t end) {
        const FastInterval weight = fast_exp(score(row, cell) - FastInterval(shift(row)));
        const FastInterval value = cells_.value(cell, 0);
        values = hull_of(values, value);
        uncertainty = std::max(uncertainty, value.upper() - value.lower());
        if (weight.upper() > kNegligibleWeight) {
          relative_error = std::max(relative_error, weight.upper() / weight.lower() - 1 + 0x1p-50);
        }
        for (; lane < end; ++lane) {
          w[lane] = weight.upper();
          wv[lane] = weight.upper() * value.lower();
        }
      });
      return Terms{Half{w[0], w[1], w[2], w[3]}, Half{w[4], w[5], w[6], w[7]},
                   Half{wv[0], wv[1], wv[2], wv[3]}, Half{wv[4], wv[5], wv[6], wv[7]}};
    });
  }
  set_windows(values, uncertainty, relative_error);
}

void LaneKernel::set_windows(const FastInterval& values, double uncertainty,
                             double relative_error) {
  // The limit on size keeps S and the products with D finite, since no weight is above 2.
  if (!(relative_error < 0.2 && values.magnitude() < 0x1p300)) return;
  // Negligible weights, against a D above 2^-600, add far less than 2^-200 to R/D.
  const double margin = 1.5 * (relative_error + 0x1p-200) * (values.upper() - values.lower()) +
                        fixed_error(cells_.rounding_error(), values.magnitude(), uncertainty);
  for (std::size_t output = 0; output < windows_.size(); ++output) {
    const auto settled =
        settled_range(*model_, cells_.active()[0], store_, values, static_cast<double>(output));
    if (!settled) continue;
    // A mean never leaves the range of the values, so an end of that range needs no margin.
    windows_.at(output) = {
        settled->lower() == values.lower() ? -0x1p400 : settled->lower() + margin,
        settled->upper() == values.upper() ? 0x1p400 : settled->upper() - margin};
  }
}

void LaneKernel::fill_matches() {
  std::vector<FastCondition> conditions = fast_conditions(*evaluator_, std::size_t{1} << 20U);
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    batches_[batch].matches.fill([&](std::size_t row, std::size_t number, const auto& digits) {
      const std::span tuple(witnesses_.tuple(number), task_arity_);
      Matches matches;
      for_each_lane(batch, row, tuple, digits, [&](std::size_t lane, std::size_t end) {
        if (!all_hold(conditions, frame_.tokens.data(), row, tuple.data())) return;
        matches.lanes |= (1U << end) - (1U << lane);
      });
      return matches;
    });
  }
}

/// One bit for each lane that surely gives 0, and above them one for each that surely gives 1.
[[gnu::always_inline]] inline unsigned LaneKernel::settled_lanes(const Terms& sums) const {
  using Bits = std::int64_t __attribute__((vector_size(sizeof(Half))));
  const Window zero = windows_[0];
  const Window one = windows_[1];
  Bits found{};
  const auto test = [&](const Half& total, const Half& sum, int first)
      __attribute__((always_inline)) {
    const Bits lanes = (total > 0x1p-600) & (Bits{1, 2, 4, 8} << first);
    found |= lanes & (sum >= zero.lowest * total) & (sum <= zero.highest * total);
    found |= (lanes << kLanes) & (sum >= one.lowest * total) & (sum <= one.highest * total);
  };
  test(sums.low_weights, sums.low_products, 0);
  test(sums.high_weights, sums.high_products, kHalf);
  return static_cast<unsigned>(found[0] | found[1] | found[2] | found[3]);
}

[[gnu::always_inline]] inline void LaneKernel::judge_batches(const std::size_t* digits,
                                                             std::size_t changed) {
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    unsigned right = ~0U;
    unsigned wrong = 0;
    for (std::size_t row = 0; row < choices_.size(); ++row) {
      const Terms& sums = batches_[batch].terms.sum(row, digits, changed, fresh_);
      const unsigned wanted = batches_[batch].matches.sum(row, digits, changed, fresh_).lanes;
      const unsigned gives_zero = settled_lanes(sums);
      const unsigned gives_one = gives_zero >> kLanes;
      right &= (gives_one & wanted) | (gives_zero & ~wanted);
      wrong |= (gives_zero & wanted) | (gives_one & ~wanted);
    }
    for (std::size_t lane = 0; lane < std::min(kLanes, outcomes_.size() - batch * kLanes); ++lane) {
      const Outcome otherwise = (wrong >> lane & 1U) != 0 ? Outcome::wrong : Outcome::open;
      outcomes_[batch * kLanes + lane] = (right >> lane & 1U) != 0 ? Outcome::right : otherwise;
    }
  }
}

#ifdef __x86_64__
[[gnu::target("avx2")]]
#endif
void LaneKernel::judge_batches_with_avx2(const std::size_t* digits, std::size_t changed) {
  judge_batches(digits, changed);
}

const std::vector<Outcome>& LaneKernel::judge(const std::vector<std::size_t>& digits,
                                              std::size_t changed) {
#ifdef __x86_64__
  const bool has_avx2 = static_cast<bool>(__builtin_cpu_supports("avx2"));
#else
  const bool has_avx2 = false;
#endif
  if (has_avx2) {
    judge_batches_with_avx2(digits.data(), changed);
  } else {
    judge_batches(digits.data(), changed);
  }
  fresh_ = false;
  return outcomes_;
}

}  // namespace attest
