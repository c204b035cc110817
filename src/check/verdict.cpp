// From a scan's tally to a verdict. This is the only place that says "certified" of a scan.
#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "check/method.hpp"
#include "model/structure.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

/// A short witness is spelt out, so that its explanation names single positions.
Runs rows_for_replay(const Claim& claim, const Runs& witness) {
  constexpr std::size_t kMostCellsSpeltOut = 2000;
  return cells_per_input(claim.model, length_of(witness)) <= kMostCellsSpeltOut
             ? as_runs(spell_out(witness))
             : witness;
}

}  // namespace

std::string scan_name(Method method, const Format& format, const Options& options) {
  return fmt::format("{} {} F={}{} to {} bits{}", name_of(method), format.name(),
                     format.fraction_bits(),
                     format.kind() == Format::Kind::fixed_onward ? " onward" : "",
                     options.working_bits, options.count ? " counting" : "");
}

StopAt stopping_rule(const Format& format, const Options& options) {
  if (options.count) return StopAt::nothing;
  // One open input already spoils a proof about all finer formats, and refining cannot mend it.
  return format.kind() == Format::Kind::fixed_onward ? StopAt::wrong_or_open : StopAt::wrong;
}

std::string open_comparison_message(const Format& format, const Options& options) {
  if (format.kind() == Format::Kind::fixed_onward) {
    return fmt::format("intervals of {} fraction bits leave a comparison open; give more",
                       format.fraction_bits());
  }
  return fmt::format(
      "a comparison of irrational numbers is still open at {} bits, and may be an exact tie; "
      "raise --working-bits",
      options.working_bits);
}

CheckResult summarise(const Scan& scan, const ScanResult& scanned, const Format& format,
                      const Options& options) {
  const Tally& tally = scanned.tally;
  const bool covered = tally.visited == scan.cases;
  CheckResult result{.format = format, .integer_bits = tally.integer_bits};
  if (covered && !tally.first_open && options.count) result.failures = tally.failures;
  if (covered && !tally.first_open && !tally.first_wrong) {
    result.verdict = Verdict::certified;
  } else if (scanned.timed_out) {
    result.limit = kTimeLimitMessage;
  } else if (tally.first_open && (!tally.first_wrong || options.count)) {
    result.limit = open_comparison_message(format, options);
  } else if (!tally.first_wrong) {
    throw std::logic_error("a scan ended early without a cause");
  }
  return result;
}

CheckResult scan_inputs(Evaluator& evaluator, const Scan& scan, const Count& inputs,
                        const Options& options) {
  evaluator.first_pass();  // rounds the constants once, before the threads copy them
  const ScanResult scanned = run_scan(scan, options);
  CheckResult result = summarise(scan, scanned, evaluator.format(), options);
  if (!filters_inputs(evaluator.claim().task)) {
    result.inputs = inputs;
  } else if (scanned.tally.visited == scan.cases && (options.count || !scanned.tally.first_wrong)) {
    if (scanned.tally.promised == 0) throw InputError("no input meets the promise; loosen it");
    result.inputs = Count{scanned.tally.promised};
  }
  const bool asked =
      scanned.tally.asked || std::holds_alternative<Exists>(evaluator.claim().task.rule);
  if (result.verdict == Verdict::certified && !asked) throw NothingAsked(result);
  if (const auto rank = scanned.tally.first_wrong) replay(evaluator, scan.input_at(*rank), result);
  return result;
}

void replay(Evaluator& evaluator, const Runs& witness, CheckResult& result) {
  if (witness.empty()) {
    result.limit = kTimeLimitMessage;
    return;
  }
  const Runs rows = rows_for_replay(evaluator.claim(), witness);
  const Evaluation run = evaluator.evaluate(rows);
  if (run.outcome == Outcome::right || !evaluator.oracle().promises(rows)) {
    throw std::logic_error("a witness does not replay; please report this");
  }
  if (run.outcome == Outcome::open) {
    result.limit = "a likely failure could not be confirmed; raise --working-bits";
    return;
  }
  Counterexample found;
  found.input = witness;
  if (run.fault) {
    found.position = run.fault->position;
    found.got = run.fault->what;
    found.is_fault = true;
  }
  for (std::size_t i = 0; i < run.rows.size(); ++i) {
    const RowResult& row = run.rows[i];
    if (run.fault ? row.position != found.position : row.outcome != Outcome::wrong) continue;
    found.expected = row.expected.value_or("");
    if (run.fault) break;
    found.position = row.position;
    found.got = row.output;
    found.attention = evaluator.evaluate(rows, true, [&](std::size_t each) { return each == i; })
                          .rows[i]
                          .attention;
    break;
  }
  result.verdict = Verdict::refuted;
  result.integer_bits = run.integer_bits;
  result.counterexample = std::move(found);
}

}  // namespace attest
