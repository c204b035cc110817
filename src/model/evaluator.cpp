#include "model/evaluator.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "model/readout.hpp"
#include "model/structure.hpp"

namespace attest {

void require_working_bits(long bits) {
  if (bits >= kLeastWorkingBits && bits <= kMostWorkingBits) return;
  throw InputError(fmt::format("{} working bits are out of range; give {} to {}", bits,
                               kLeastWorkingBits, kMostWorkingBits));
}

Evaluator::Evaluator(const Claim& claim, Format format, long most_working_bits)
    : claim_(&claim), format_(std::move(format)), oracle_(claim) {
  // In fixed_onward the width comes from the format, and more working bits would not narrow it.
  if (format_.kind() == Format::Kind::fixed_onward) return;
  while (bits_at(level_count_) <= most_working_bits) ++level_count_;
}

long Evaluator::bits_at(std::size_t level) const {
  return (128 + format_.fraction_bits()) << (2 * level);
}

ForwardPass* Evaluator::pass(std::size_t level) {
  while (passes_.size() <= level) {
    const long bits = bits_at(passes_.size());
    auto& added = passes_.emplace_back();
    try {
      added.emplace(std::make_shared<const StoredModel>(claim_->model, format_, bits));
    } catch (const TooWide&) {
      continue;
    } catch (const Faulted& faulted) {
      constant_fault_ = faulted.fault;
    }
  }
  return passes_[level] ? &*passes_[level] : nullptr;
}

ForwardPass* Evaluator::first_pass() {
  for (std::size_t level = 0; level < level_count_ && !constant_fault_; ++level) {
    if (ForwardPass* found = pass(level)) return found;
  }
  return nullptr;
}

Evaluation Evaluator::evaluate(const Runs& input, bool promised,
                               const std::function<bool(std::size_t)>& traced) {
  const Model& model = claim_->model;
  const std::vector<Wanted> wanted =
      promised ? oracle_.wanted(input) : std::vector<Wanted>(input.size());
  Evaluation result;
  result.promised = promised;
  std::size_t position = 1;
  for (std::size_t i = 0; i < input.size(); ++i) {
    RowResult& row = result.rows.emplace_back();
    row.position = position;
    row.count = input[i].count;
    if (wanted[i]) row.expected = describe_wanted(model, *wanted[i]);
    position += row.count;
  }
  const auto sink = [&](std::size_t row) {
    return traced && traced(row) ? &result.rows[row].attention : nullptr;
  };

  for (std::size_t level = 0; level < level_count_ && result.outcome == Outcome::open; ++level) {
    ForwardPass* forward = pass(level);
    for (RowResult& row : result.rows) row.attention.clear();
    try {
      if (constant_fault_) throw Faulted(*constant_fault_);
      if (forward == nullptr) continue;
      std::vector<Values> outputs = forward->run(input, sink);
      result.outcome = Outcome::right;
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        RowResult& row = result.rows[i];
        row.values = std::move(outputs[i]);
        row.output = describe_output(model, row.values);
        row.outcome = judge_output(model.readout, row.values, wanted[i]);
        result.outcome = worse_of(result.outcome, row.outcome);
      }
    } catch (const TooWide&) {
      continue;
    } catch (const Faulted& faulted) {
      result.fault = faulted.fault;
      result.outcome = Outcome::wrong;
    }
    if (forward != nullptr) result.integer_bits = forward->integer_bits();
  }
  return result;
}

Evaluation evaluate(const Claim& claim, const Format& format, const Runs& input,
                    const EvaluateOptions& options) {
  constexpr std::size_t kMostCells = 20'000'000;
  validate(claim);
  require_working_bits(options.working_bits);
  const std::size_t length = length_of(input);
  if (!can_run_on(claim, length)) {
    throw InputError(
        fmt::format("the input has {} tokens; give it {}", length, claim.task.length.value_or(1)));
  }
  for (const auto& [token, count] : input) {
    if (token < 1 || token > claim.model.embedding.alphabet() || count == 0) {
      throw InputError(fmt::format("the input holds token {}, {} times; use tokens 1 to {}", token,
                                   count, claim.model.embedding.alphabet()));
    }
  }
  const bool order_matters = why_order_matters(claim).has_value();
  const Integer cells = cells_per_input(claim.model, order_matters ? length : input.size());
  if (cells > kMostCells) {
    throw LimitError(fmt::format(
        "this input has {} attention cells, past the limit of {} for one evaluation; shorten it{}",
        cells.str(), kMostCells, order_matters ? "" : ", or write equal tokens as one run"));
  }
  const Runs rows = order_matters ? as_runs(spell_out(input)) : input;
  Evaluator evaluator(claim, format, options.working_bits);
  return evaluator.evaluate(rows, evaluator.oracle().promises(rows), [&](std::size_t) {
    if (options.poll) options.poll();
    return options.trace;
  });
}

}  // namespace attest
