#include "run/multiset_order.hpp"

#include <numeric>

#include "numeric/rational_math.hpp"

namespace attest {

Integer MultisetOrder::size() const { return binomial(length_ + kinds_ - 1, kinds_ - 1); }

void MultisetOrder::seek(std::uint64_t rank) {
  runs_.clear();
  Integer remaining_rank = rank;
  std::size_t unplaced = length_;
  for (Token token = 1; unplaced > 0; ++token) {
    // The sequences that leave at most k places to the larger tokens come first.
    const std::size_t larger = kinds_ - token;
    const auto leaving_at_most = [&](std::size_t k) { return binomial(k + larger, larger); };
    std::size_t left = 0;
    for (std::size_t most = unplaced; left < most;) {
      const std::size_t middle = std::midpoint(left, most);
      if (leaving_at_most(middle) > remaining_rank) {
        most = middle;
      } else {
        left = middle + 1;
      }
    }
    if (left > 0) remaining_rank -= leaving_at_most(left - 1);
    if (left < unplaced) runs_.push_back({token, unplaced - left});
    unplaced = left;
  }
}

void MultisetOrder::advance() {
  std::size_t raised = 1;
  if (runs_.back().token == kinds_) {
    raised += runs_.back().count;
    runs_.pop_back();
  }
  const Token next = runs_.back().token + 1;
  if (--runs_.back().count == 0) runs_.pop_back();
  runs_.push_back({next, raised});
}

Integer arrangements(const Runs& runs) {
  Integer ways = 1;
  std::size_t placed = 0;
  for (const TokenRun& run : runs) {
    placed += run.count;
    ways *= binomial(placed, run.count);
  }
  return ways;
}

Subset as_subset(const Runs& runs) {
  Subset subset = spell_out(runs);
  for (std::size_t k = 0; k < subset.size(); ++k) subset[k] += k;
  return subset;
}

}  // namespace attest
