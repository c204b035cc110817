#include "kernel/tuple_plan.hpp"

#include <algorithm>

#include "model/structure.hpp"

namespace attest {

TuplePlan::TuplePlan(std::size_t tokens, bool has_blank, std::size_t arity, const Filter& keep)
    : arity_(arity), stages_(tokens + 1) {
  const std::size_t rows = tokens + (has_blank ? 1 : 0);
  std::uint32_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    std::vector<std::vector<Member>> by_stage(stages_);
    std::vector<std::uint32_t> sizes(stages_);
    std::vector<std::size_t> tuple(arity);
    do {
      if (!keep(row, tuple)) continue;
      std::size_t stage = 0;
      for (const std::size_t member : tuple) stage = std::max(stage, (member + 1) % stages_);
      by_stage[stage].insert(by_stage[stage].end(), tuple.begin(), tuple.end());
      ++sizes[stage];
    } while (next_tuple(tuple, rows));
    for (std::size_t stage = 0; stage < stages_; ++stage) {
      starts_.push_back(total);
      total += sizes[stage];
      members_.insert(members_.end(), by_stage[stage].begin(), by_stage[stage].end());
    }
    starts_.push_back(total);
  }
}

}  // namespace attest
