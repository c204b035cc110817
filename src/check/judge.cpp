#include "check/judge.hpp"

#include "model/structure.hpp"
#include "run/job_size.hpp"
#include "run/multiset_order.hpp"

namespace attest {
namespace {

/// The kernel lists every cell of an input, so its memory grows with this.
constexpr std::size_t kMostKernelCells = 4'000'000;
constexpr double kLog10PlainStepsPerCell = 3;

Integer cells_and_witnesses(const Evaluator& evaluator, std::size_t runs) {
  const auto* exists = std::get_if<Exists>(&evaluator.task().rule);
  const auto tuple_size = static_cast<unsigned>(exists != nullptr ? exists->arity + 1 : 1);
  return evaluator.network().cells_per_input(runs) + pow(Integer(runs), tuple_size);
}

bool uses_kernel(const Evaluator& evaluator, std::size_t runs, const Job& job) {
  return job.options.kernel && evaluator.facts().suits_kernel &&
         cells_and_witnesses(evaluator, runs) <= kMostKernelCells;
}

}  // namespace

Judge::Judge(Evaluator evaluator, std::size_t most_runs, bool multisets, const Job& job)
    : evaluator_(std::move(evaluator)),
      multisets_(multisets),
      count_(job.options.count),
      effort_(job.effort),
      filters_(filters_inputs(evaluator_.task())) {
  ForwardPass* pass = evaluator_.first_pass();
  if (pass == nullptr) return;
  integer_bits_ = pass->model().integer_bits;
  if (uses_kernel(evaluator_, most_runs, job)) {
    kernel_.emplace(evaluator_, most_runs, multisets);
  }
}

Outcome Judge::visit(const Runs& input, Tally& tally, Outcome known) {
  if (filters_) {
    if (!evaluator_.oracle().passes_filters(input)) return Outcome::right;
    add_inputs(input, tally.promised);
  }
  Outcome outcome = known;
  if (outcome != Outcome::open) {
    ++tally.workload.by_lanes;
  } else if (kernel_) {
    outcome = kernel_->judge(input);
    tally.asked = tally.asked || kernel_->was_asked();
    if (outcome != Outcome::open) ++tally.workload.by_kernel;
  }
  if (outcome == Outcome::open && (effort_ == Effort::full || !kernel_)) {
    ++tally.workload.by_plain;
    const Evaluation run = evaluator_.evaluate(input);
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

double Judge::log10_steps(const Evaluator& evaluator, std::size_t runs, const Job& job) {
  return log10_of(cells_and_witnesses(evaluator, runs)) +
         (uses_kernel(evaluator, runs, job) ? 0 : kLog10PlainStepsPerCell);
}

}  // namespace attest
