#include "jobs/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "attest/numeric/errors.hpp"
#include "constructions/recipe.hpp"
#include "coq/proof_queue.hpp"
#include "jobs/ledger_entry.hpp"
#include "jobs/option_ranges.hpp"
#include "precision/scaled_family.hpp"
#include "run/time_limit.hpp"
#include "typed/typed_numbers.hpp"

namespace attest {
namespace {

std::vector<std::string> swept_values(const Parameter& parameter, const NamedValues& given) {
  const bool is_one_value =
      parameter.kind == Parameter::Kind::list || parameter.kind == Parameter::Kind::text;
  std::vector<std::string> values;
  for (const auto& [name, text] : given) {
    if (name != parameter.name) continue;
    for (const std::string& value : is_one_value ? std::vector{text} : expand_ranges(name, text)) {
      values.push_back(canonical_value(parameter, value));
    }
  }
  if (values.empty() && !parameter.default_value.empty()) values.push_back(parameter.default_value);
  return values;
}

Family family_of_row(const SweepRow& row, const Options& options) {
  return row.family ? row.family : temperature_family(row.name, row.parameters, options);
}

void fill_row(SweepRow& row, const Sweep& sweep, const Options& options, Ledger* ledger) {
  try {
    require_time_left(options);
    if (sweep.widths) {
      row.widths = key_widths(row.parameters, options);
      return;
    }
    Construction construction = row.own ? *row.own : build(row.name, row.parameters, options);
    const Options kept = under_ledger(options, ledger, construction);
    Options searching = kept;
    searching.arith = sweep.arith;
    PrecisionResult found;
    if (sweep.searches)
      found = precision(construction.subject, searching, sweep.max_bits.value_or(kDefaultMaxBits));
    if (sweep.tune) {
      const Family family = family_of_row(row, options);
      row.tuned = tune_up_to(family, searching, sweep.max_bits);
    }
    for (const Format& format : sweep.formats) {
      row.checks.push_back(check(construction.subject, format, kept));
    }
    if (sweep.searches && sweep.arith.is_stored()) row.closed_form = closed_form_of(construction);
    row.precision = std::move(found);
    row.construction = std::move(construction);
  } catch (const InputError& error) {
    row.problem = error.what();
    row.is_invalid = true;
  } catch (const LimitError& error) {
    row.problem = error.what();
  }
}

void queue_thresholds(SweepRow& row, ProofQueue& queue) {
  const PrecisionResult* found = &row.precision;
  // A table's "none" is about every F, so a theorem about some of them is not its proof.
  const Attempt least{
      [found] { return found->least ? least_finding(*found) : stable_finding(*found); },
      &row.coq.least};
  const Attempt both{[found] { return stable_finding(*found, CoqFinding::Kind::least_and_stable); },
                     &row.coq.stable};
  queue.add(*row.construction, {both, least});
}

void queue_verdicts(SweepRow& row, ProofQueue& queue) {
  row.coq.checks.resize(row.checks.size());
  for (std::size_t k = 0; k < row.checks.size(); ++k) {
    queue.add(*row.construction,
              {{[&row, k] { return verdict_finding(row.checks[k]); }, &row.coq.checks[k]}});
  }
}

}  // namespace

void Sweep::choose_arithmetics(const std::vector<Arith>& chosen) {
  if (chosen.empty()) throw InputError("the list of arithmetics is empty; name one");
  for (const Format& format : std::exchange(formats, {})) {
    for (const Arith& each : chosen) formats.push_back(format.with(each));
  }
  arith = chosen.at(0);
  searches = chosen.size() == 1 && Format::fixed(0).fits(arith);
  if (widths && (!searches || !arith.is_stored()))
    throw InputError("--widths is about the unrounded unit; leave out --arith");
  if (searches || (!formats.empty() && !tune)) return;
  throw InputError(
      "a table seeks the least F in one of stored, stepwise and saturating; for other arithmetics, "
      "or several, list formats to check, and leave out --tune");
}

bool Sweep::is_undecided() const {
  return std::ranges::any_of(rows, [&](const SweepRow& row) {
    if (row.is_invalid) return false;
    if (widths) return !row.problem.empty() || !row.widths.limit.empty();
    if (!row.construction) return true;
    if (std::ranges::any_of(RowProofs::all_of(row.coq), &CoqVerdict::is_rejected)) return true;
    return (searches && row.precision.verdict == Verdict::undecided) ||
           (tune && !row.tuned.least) ||
           std::ranges::count(row.checks, Verdict::undecided, &CheckResult::verdict) > 0;
  });
}

std::vector<SweepRow> sweep_rows(const std::string& name, const NamedValues& parameters) {
  const Recipe& recipe = recipe_named(name);
  for (const auto& given : parameters) parameter_named(recipe.parameters, given.first);
  std::vector<SweepRow> rows{{recipe.name, {}}};
  for (const Parameter& parameter : recipe.parameters) {
    const std::vector<std::string> values = swept_values(parameter, parameters);
    if (values.empty()) continue;
    if (rows.size() * values.size() > kMostSweepRows) {
      throw InputError(
          fmt::format("the table is past the limit of {} rows; shorten a range", kMostSweepRows));
    }
    std::vector<SweepRow> longer;
    for (const SweepRow& row : rows) {
      for (const std::string& value : values) {
        longer.emplace_back(row).parameters.emplace_back(parameter.name, value);
      }
    }
    rows = std::move(longer);
  }
  return rows;
}

void run_sweep(Sweep& sweep, const Options& options, Ledger* ledger) {
  for (const SweepRow& row : sweep.rows) {
    // These refuse before any work.
    if (sweep.tune) family_of_row(row, options);
    if (sweep.widths) require_key_widths(row.name);
  }
  for (std::size_t done = 0; done < sweep.rows.size(); ++done) {
    Options of_row = options;
    if (options.on_progress) {
      of_row.on_progress = [&](double share) {
        options.on_progress((static_cast<double>(done) + share) /
                            static_cast<double>(sweep.rows.size()));
      };
    }
    fill_row(sweep.rows[done], sweep, of_row, ledger);
  }
  if (std::ranges::all_of(sweep.rows, &SweepRow::is_invalid)) {
    throw InputError(sweep.rows.at(0).problem);
  }
}

void prove_sweep(Sweep& sweep, const CoqFolder& folder, const Options& options,
                 const CoqLimits& limits) {
  ProofQueue queue(Wording::by_steps);
  std::list<TunedPoint> points;
  for (SweepRow& row : sweep.rows) {
    if (!row.construction) continue;
    if (sweep.searches) queue_thresholds(row, queue);
    queue_verdicts(row, queue);
    if (!sweep.tune) continue;
    try {
      points.push_back(TunedPoint::of(*row.construction, row.family, row.tuned, options));
      queue.add(points.back().construction,
                points.back().attempts(row.coq.tuned_minimum, row.coq.tuned));
    } catch (const LimitError& limit) {
      row.coq.tuned.problem = row.coq.tuned_minimum.problem = limit.what();
    }
  }
  queue.run(folder, options, limits);
  sweep.proved_in_coq = true;
}

}  // namespace attest
