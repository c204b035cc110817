#include "check/judge.hpp"

#include "model/structure.hpp"
#include "run/job_size.hpp"
#include "run/multiset_order.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

/// The kernel lists every cell of an input, so its memory grows with this.
constexpr std::size_t kMostKernelCells = 4'000'000;
constexpr double kLog10PlainStepsPerCell = 3;

Integer cells_and_witnesses(const Claim& claim, std::size_t runs) {
  const auto* exists = std::get_if<Exists>(&claim.task.rule);
  const auto tuple_size = static_cast<unsigned>(exists != nullptr ? exists->arity + 1 : 1);
  return cells_per_input(claim.model, runs) + pow(Integer(runs), tuple_size);
}

}  // namespace

Judge::Judge(Evaluator evaluator, std::size_t most_runs, bool multisets, const Options& options)
    : evaluator_(std::move(evaluator)),
      options_(&options),
      multisets_(multisets),
      count_(options.count),
      doubles_only_(options.working_bits == kDoublesOnly),
      filters_(filters_inputs(evaluator_.claim().task)) {
  ForwardPass* pass = evaluator_.first_pass();
  if (pass == nullptr) return;
  integer_bits_ = pass->model().store.integer_bits();
  if (cells_and_witnesses(evaluator_.claim(), most_runs) <= kMostKernelCells) {
    kernel_.emplace(evaluator_, most_runs, multisets);
  }
}

Outcome Judge::visit(const Runs& input, Tally& tally, Outcome known) {
  if (filters_) {
    if (!evaluator_.oracle().passes_filters(input)) return Outcome::right;
    add_inputs(input, tally.promised);
  }
  Outcome outcome = known == Outcome::open && kernel_ ? kernel_->judge(input) : known;
  if (!tally.asked && known == Outcome::open && kernel_) tally.asked = kernel_->was_asked();
  if (outcome == Outcome::open && !(doubles_only_ && kernel_)) {
    // One long input can take minutes, so the question asked before each row also minds the clock.
    const Evaluation run = evaluator_.evaluate(input, true, [&](std::size_t /*row*/) {
      if (past_deadline(*options_)) throw DeadlinePassed();
      return false;
    });
    outcome = run.outcome;
    tally.asked = tally.asked ||
                  std::ranges::any_of(run.rows, [](auto& row) { return row.expected.has_value(); });
    // The kernel leaves open any input that may need more integer bits, so all are measured here.
    integer_bits_ = std::max(integer_bits_, run.integer_bits);
    if (kernel_) kernel_->allow_integer_bits(integer_bits_);
  }
  tally.integer_bits = integer_bits_;
  if (count_ && outcome == Outcome::wrong) add_inputs(input, tally.failures);
  return outcome;
}

void Judge::add_inputs(const Runs& input, Integer& total) const {
  if (multisets_) {
    total += arrangements(input);
  } else {
    ++total;
  }
}

double Judge::log10_steps(const Claim& claim, std::size_t runs) {
  const Integer cells = cells_and_witnesses(claim, runs);
  return log10_of(cells) + (cells <= kMostKernelCells ? 0 : kLog10PlainStepsPerCell);
}

}  // namespace attest
