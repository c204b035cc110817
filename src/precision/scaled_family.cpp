#include "precision/scaled_family.hpp"

#include <algorithm>

#include "check/bounds/row_judge.hpp"
#include "check/method.hpp"
#include "numeric/rational_math.hpp"
#include "run/time_limit.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

bool is_scaled(const Family& family, const Arith& arith) {
  return family.target<ScaledFamily>() != nullptr && arith.is_stored();
}

/// A witness's failing row at c = 1, with its scores taken from that of the heaviest cell of value
/// 0.
class ScaledRow {
 public:
  ScaledRow(Evaluator& at_one, const Counterexample& witness) : pass_(at_one.first_pass()) {
    const Runs rows = at_one.rows_for(witness.input);
    const Evaluation run = at_one.evaluate(rows, true, [](std::size_t) { return true; });
    const auto row = std::ranges::find_if(run.rows, [&](const RowResult& each) {
      return witness.position < each.position + each.count;
    });
    ensure(row != run.rows.end() && pass_ != nullptr, "a witness has no row");
    is_match_ = row->wanted.value().at(0) == 1;
    cells_ = row->attention.at(0).cells;
    std::optional<Rational> top;
    for (const CellTrace& cell : cells_) {
      ensure(cell.score.is_point(), "a stored score is not exact");
      if (!has_value(cell)) top = std::max(top.value_or(cell.score.lower()), cell.score.lower());
    }
    for (CellTrace& cell : cells_) cell.score = Enclosure(cell.score.lower() - top.value());
  }

  [[nodiscard]] bool fails_between(const Rational& low, const Rational& high) const {
    std::vector<Cell> kindest;
    for (const CellTrace& cell : cells_) {
      const bool should_be_heavy = has_value(cell) == is_match_;
      const Rational& slope = cell.score.lower();
      Cell& made = kindest.emplace_back(
          Cell{Enclosure(slope * (should_be_heavy == (slope > 0) ? high : low)), cell.value});
      made.count = cell.count;
    }
    return judge_cells(*pass_, kindest, is_match_) == Outcome::wrong;
  }

 private:
  static bool has_value(const CellTrace& cell) { return cell.value.at(0).lower() != 0; }

  ForwardPass* pass_;
  std::vector<CellTrace> cells_;
  bool is_match_ = false;
};

}  // namespace

TunedResult tune_up_to(const Family& family, const Options& options, std::optional<long> max_bits) {
  const long usual = is_scaled(family, options.arith) ? kMostTunedBits : kDefaultMaxTunedBits;
  return tune(family, options, max_bits.value_or(usual));
}

std::uint64_t skip_failing_temperatures(const Family& family, long fraction_bits,
                                        std::uint64_t first, std::uint64_t end,
                                        const Options& options) {
  if (!is_scaled(family, options.arith) || first >= end) return first;
  const Arithmetic arithmetic = StoredArithmetic{Format::fixed(fraction_bits)};
  const auto temperature = [&](std::uint64_t k) { return times_power_of_two(k, -fraction_bits); };
  const Claim unit = std::get<Claim>(family(1));
  Evaluator at_one(unit, arithmetic, options.working_bits);
  while (first < end) {
    Job job{arithmetic, options};
    const CheckResult result = decided(check_briefly(family(temperature(first)), job));
    if (result.verdict == Verdict::certified || !result.counterexample->long_input.empty()) break;
    const ScaledRow row(at_one, *result.counterexample);
    ++first;
    for (std::uint64_t stride = end - first; stride > 0 && first < end;) {
      require_time_left(options);
      stride = std::min(stride, end - first);
      const bool fails = row.fails_between(temperature(first), temperature(first + stride - 1));
      if (fails) first += stride;
      stride = fails ? 2 * stride : stride / 2;
    }
  }
  return first;
}

}  // namespace attest
