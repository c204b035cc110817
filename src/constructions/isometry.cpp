// With G the keys' Gram matrix less m·I, m·δ is the largest singular value among G's blocks on
// (S, S), and on (S, T) for disjoint supports with |S| ≤ q and |T| ≤ 2q. A block's value only grows
// with its supports, so the largest supports decide. A singular value of A is at most √t exactly if
// t·I − A·Aᵀ is positive semidefinite, which elimination decides in rationals.
#include "constructions/isometry.hpp"

#include <mutex>

#include "attest/numeric/errors.hpp"
#include "constructions/sign_keys.hpp"
#include "numeric/interval.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/rational_math.hpp"
#include "run/job_size.hpp"
#include "run/multiset_order.hpp"
#include "run/scan.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

/// Squared singular values are rounded up to multiples of 2^-kGridBits.
constexpr long kGridBits = 80;
constexpr double kLeastStepsPerSupport = 300;

using SmallMatrix = std::vector<std::vector<long>>;

bool eigenvalues_at_most(const SmallMatrix& symmetric, const Rational& bound) {
  RationalMatrix rest;
  for (const auto& row : symmetric) {
    RationalVector& negated = rest.emplace_back();
    for (const long entry : row) negated.emplace_back(-entry);
    negated[rest.size() - 1] += bound;
  }
  for (std::size_t k = 0; k < rest.size(); ++k) {
    if (rest[k][k] < 0) return false;
    for (std::size_t i = k + 1; i < rest.size(); ++i) {
      if (rest[i][k] == 0) continue;
      if (rest[k][k] == 0) return false;
      mind_deadline();
      const Rational factor = rest[i][k] / rest[k][k];
      for (std::size_t j = k + 1; j < rest.size(); ++j) rest[i][j] -= factor * rest[k][j];
    }
  }
  return true;
}

/// Gershgorin's bound on the eigenvalues.
long largest_row_sum(const SmallMatrix& symmetric) {
  long largest = 0;
  for (const auto& row : symmetric) {
    long sum = 0;
    for (const long entry : row) sum += std::labs(entry);
    largest = std::max(largest, sum);
  }
  return largest;
}

Rational largest_eigenvalue(const SmallMatrix& symmetric) {
  Integer too_low = -1;
  Integer enough = Integer(largest_row_sum(symmetric)) << kGridBits;
  while (enough - too_low > 1) {
    const Integer middle = (enough + too_low) / 2;
    (eigenvalues_at_most(symmetric, times_power_of_two(middle, -kGridBits)) ? enough : too_low) =
        middle;
  }
  return times_power_of_two(enough, -kGridBits);
}

struct LargestBlock {
  std::mutex mutex;
  Rational square = -1;
  std::vector<Subset> supports;
};

/// One case for each first support of one size.
class SupportCursor final : public Cursor {
 public:
  SupportCursor(const SmallMatrix& gram, std::size_t size, std::size_t second_size,
                LargestBlock& largest, std::optional<Rational> stop_past)
      : gram_(&gram),
        second_size_(second_size),
        largest_(&largest),
        stop_past_(std::move(stop_past)),
        order_(subset_order(gram.size(), size)),
        square_(size, std::vector<long>(size)) {}

  void seek(std::uint64_t rank) override { order_.seek(rank); }
  void advance() override { order_.advance(); }
  [[nodiscard]] std::optional<Runs> input() const override { return order_.runs(); }

  Outcome visit(Tally& /*tally*/) override {
    const Subset first = as_subset(order_.runs());
    weigh(first, first);
    Subset others;
    for (std::size_t j = 1; j <= gram_->size(); ++j) {
      if (!std::binary_search(first.begin(), first.end(), j)) others.push_back(j);
    }
    MultisetOrder seconds = subset_order(others.size(), second_size_);
    const auto count = second_size_ == 0 ? 0 : seconds.size().convert_to<std::uint64_t>();
    for (std::uint64_t rank = 0; rank < count; ++rank) {
      rank == 0 ? seconds.seek(0) : seconds.advance();
      Subset second = as_subset(seconds.runs());
      for (std::size_t& member : second) member = others[member - 1];
      weigh(first, second);
    }
    return stop_past_ && best_ > *stop_past_ ? Outcome::wrong : Outcome::right;
  }

 private:
  void weigh(const Subset& rows, const Subset& columns) {
    for (std::size_t a = 0; a < rows.size(); ++a) {
      mind_deadline();
      for (std::size_t b = 0; b < rows.size(); ++b) {
        square_[a][b] = 0;
        for (const std::size_t j : columns) {
          square_[a][b] += (*gram_)[rows[a] - 1][j - 1] * (*gram_)[rows[b] - 1][j - 1];
        }
      }
    }
    if (best_ >= largest_row_sum(square_) || eigenvalues_at_most(square_, best_)) return;
    best_ = largest_eigenvalue(square_);
    const auto supports = rows == columns ? std::vector<Subset>{rows} : std::vector{rows, columns};
    const std::scoped_lock lock(largest_->mutex);
    const bool is_earlier = best_ == largest_->square && rows < largest_->supports[0];
    if (best_ <= largest_->square && !is_earlier) return;
    largest_->square = best_;
    largest_->supports = supports;
  }

  const SmallMatrix* gram_;
  std::size_t second_size_;
  LargestBlock* largest_;
  std::optional<Rational> stop_past_;
  MultisetOrder order_;
  SmallMatrix square_;
  Rational best_ = -1;
};

SmallMatrix gram_less_diagonal(const AveragingUnit& unit) {
  const SignKeys keys = SignKeys::from_rows(unit.keys);
  SmallMatrix gram(keys.length());
  for (std::size_t i = 1; i <= keys.length(); ++i) {
    mind_deadline();
    for (std::size_t j = 1; j <= keys.length(); ++j) {
      gram[i - 1].push_back(i == j ? 0 : keys.product(i, j));
    }
  }
  return gram;
}

/// With fewer than 3q keys, a smaller first support leaves room for a larger second one.
std::size_t least_first_size(const AveragingUnit& unit) {
  const std::size_t size = unit.subset_size;
  return std::clamp(unit.keys.size(), 2 * size + 1, 3 * size) - 2 * size;
}

double log10_second_supports(const AveragingUnit& unit, std::size_t first_size) {
  const std::size_t left = unit.keys.size() - first_size;
  return log10_binomial(left, std::min(left, 2 * unit.subset_size));
}

bool has_sign_keys(const AveragingUnit& unit) {
  return std::ranges::all_of(unit.keys, [](const auto& key) {
    return !key.empty() &&
           std::ranges::all_of(key, [](auto& entry) { return entry == 1 || entry == -1; });
  });
}

double log10_support_count(const AveragingUnit& unit) {
  double largest = 0;
  for (std::size_t size = least_first_size(unit); size <= unit.subset_size; ++size) {
    largest = std::max(largest,
                       log10_binomial(unit.keys.size(), size) + log10_second_supports(unit, size));
  }
  return largest;
}

/// Each block is multiplied by its transpose.
double steps_per_support(const AveragingUnit& unit) {
  return std::max(kLeastStepsPerSupport, 2 * std::pow(static_cast<double>(unit.subset_size), 3));
}

void require_few_supports(const AveragingUnit& unit, const Options& options) {
  const double log10_supports = log10_support_count(unit);
  const double log10_steps = log10_supports + std::log10(steps_per_support(unit));
  if (is_too_large(log10_steps, options)) {
    throw LimitError(refusal("measuring delta",
                             describe_size(log10_supports) + " pairs of supports", log10_steps,
                             "Use a smaller N or q", options));
  }
}

}  // namespace

Isometry isometry_constant(const AveragingUnit& unit, const Options& options,
                           bool stop_past_a_quarter) {
  require_few_supports(unit, options);
  const Watch watch(at_once(options));
  const SmallMatrix gram = gram_less_diagonal(unit);
  const Rational width_squared = Rational(unit.keys[0].size()) * unit.keys[0].size();
  const auto stop_past = stop_past_a_quarter ? std::optional(width_squared / 16) : std::nullopt;
  LargestBlock largest;
  for (std::size_t size = least_first_size(unit); size <= unit.subset_size; ++size) {
    const std::size_t second_size = std::min(gram.size() - size, 2 * unit.subset_size);
    const Scan scan{subset_order(gram.size(), size).size().convert_to<std::uint64_t>(),
                    steps_per_support(unit) * std::pow(10, log10_second_supports(unit, size)),
                    StopAt::wrong, [&] {
                      return std::make_unique<SupportCursor>(gram, size, second_size, largest,
                                                             stop_past);
                    }};
    if (run_scan(scan, options).timed_out) throw DeadlinePassed();
  }
  const Rational below = std::max(Rational(0), largest.square - times_power_of_two(1, -kGridBits));
  const Enclosure squared(below / width_squared, largest.square / width_squared);
  return {Interval(squared, 128).sqrt().enclosure(128), squared.upper() <= Rational(1, 16),
          largest.supports};
}

void require_measurable_delta(const Subject& subject, const Options& options) {
  const auto* unit = std::get_if<AveragingUnit>(&subject);
  if (unit == nullptr || !has_sign_keys(*unit)) {
    throw InputError("delta is defined for keys of 1 and -1; leave out --delta");
  }
  require_few_supports(*unit, options);
}

DeltaReport delta_to_report(const Subject& subject, bool asked, const Options& options) {
  constexpr double kLog10SupportsUnasked = 5.5;
  const auto* unit = std::get_if<AveragingUnit>(&subject);
  if (unit == nullptr || (!asked && log10_support_count(*unit) > kLog10SupportsUnasked) ||
      !has_sign_keys(*unit)) {
    return {};
  }
  const Options unasked{
      .threads = options.threads, .deadline = options.deadline, .interrupted = options.interrupted};
  try {
    return {isometry_constant(*unit, asked ? options : unasked)};
  } catch (const LimitError& limit) {
    return {.limit = limit.what()};
  }
}

}  // namespace attest
