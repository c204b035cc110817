#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "attest/numeric/errors.hpp"
#include "constructions/recipe.hpp"
#include "io/heat_map.hpp"
#include "io/input_text.hpp"
#include "io/json_report.hpp"
#include "io/sweep_plots.hpp"
#include "io/table.hpp"
#include "io/text_report.hpp"

namespace attest {
namespace {

ExitCode exit_code(Verdict verdict) {
  if (verdict == Verdict::certified) return kDone;
  return verdict == Verdict::refuted ? kRefuted : kUndecided;
}

/// For `eval`, where the input shows N and, for averaging, q.
void add_if_missing(NamedValues& parameters, const std::string& name, std::size_t value) {
  if (std::ranges::none_of(parameters, [&](const auto& given) { return given.first == name; })) {
    parameters.emplace_back(name, std::to_string(value));
  }
}

std::optional<Isometry> isometry_to_report(const Request& request, const Subject& subject,
                                           const Options& options) {
  constexpr double kLog10SupportsUnasked = 5.5;
  const auto* unit = std::get_if<AveragingUnit>(&subject);
  if (unit == nullptr || !has_sign_keys(*unit)) {
    if (request.delta) throw InputError("delta is defined for keys of 1 and -1; leave out --delta");
    return {};
  }
  if (request.delta) return isometry_constant(*unit, options);
  if (log10_support_count(*unit) > kLog10SupportsUnasked) return {};
  return isometry_constant(*unit, {.threads = options.threads});
}

Reply eval_averaging(const Request& request, const Options& options) {
  const Format format = request.one_format();
  const AveragingInput input = read_averaging_input(request.input, request.data);
  NamedValues parameters = request.parameters();
  add_if_missing(parameters, "N", input.data.size());
  add_if_missing(parameters, "q", input.subsets[0].size());
  const Construction construction = build(request.name, parameters, options);
  const AveragingEvaluation result =
      evaluate(std::get<AveragingUnit>(construction.subject), format, input);
  Reply reply{request.json ? evaluation_json(format, result)
                           : evaluation_text(construction, format, input, result)};
  if (request.plot) {
    reply.figures.emplace_back(
        *request.plot,
        heat_map(run_title(construction, format, result.integer_bits), input, result));
  }
  return reply;
}

}  // namespace

Reply list_command(const Request& request, const Options& /*options*/) {
  return {request.json ? list_json() : list_text()};
}

Reply check_command(const Request& request, const Options& options) {
  const Format format = request.one_format();
  const Construction construction = build(request.name, request.parameters(), options);
  const std::optional<Isometry> isometry =
      isometry_to_report(request, construction.subject, options);
  const CheckResult result = check(construction.subject, format, options);
  return {(request.json ? check_json : check_text)(construction, result, isometry),
          exit_code(result.verdict)};
}

Reply eval_command(const Request& request, const Options& options) {
  const InputKind kind = recipe_named(request.name).input_kind;
  if (kind == InputKind::subsets_and_data) return eval_averaging(request, options);
  if (!request.data.empty()) throw InputError("only sparse averaging takes --data; remove it");
  const Format format = request.one_format();
  const TypedRuns typed = split_input(request.input, kind == InputKind::letters);
  std::size_t length = 0;
  for (const auto& run : typed) length += run.second;
  NamedValues parameters = request.parameters();
  add_if_missing(parameters, "N", length);
  const Construction construction = build(request.name, parameters, options);
  const auto& claim = std::get<Claim>(construction.subject);
  Runs input = read_tokens(claim.model, typed);
  if (request.plot && length > kMostHeatMapRows) {
    throw InputError(
        fmt::format("a heat map shows at most {} tokens; shorten the input", kMostHeatMapRows));
  }
  if (request.plot) input = as_runs(spell_out(input));
  const Evaluation result =
      evaluate(claim, format, input, {request.plot.has_value(), options.working_bits});
  Reply reply{request.json ? evaluation_json(format, result)
                           : evaluation_text(construction, format, input, result),
              result.outcome == Outcome::open ? kUndecided : kDone};
  if (request.plot) {
    reply.figures.emplace_back(*request.plot,
                               heat_map(run_title(construction, format, result.integer_bits), claim,
                                        spell_out(input), result));
  }
  return reply;
}

Reply precision_command(const Request& request, const Options& options) {
  const std::optional<long> max_bits = request.most_bits();
  const Construction construction = build(request.name, request.parameters(), options);
  if (request.tune) {
    const TunedResult tuned = tune(temperature_family(request.name, request.parameters(), options),
                                   options, max_bits.value_or(kDefaultMaxTunedBits));
    return {(request.json ? tuned_json : tuned_text)(construction, tuned),
            exit_code(tuned.verdict)};
  }
  const PrecisionResult result =
      precision(construction.subject, options, max_bits.value_or(kDefaultMaxBits));
  return {(request.json ? precision_json : precision_text)(construction, result),
          exit_code(result.verdict)};
}

Reply prove_command(const Request& request, const Options& options) {
  const CoqLimits limits = request.coq_limits();
  const std::optional<long> fraction_bits =
      request.fraction_bits ? std::optional(request.one_format().fraction_bits()) : std::nullopt;
  const Construction construction = build(request.name, request.parameters(), options);
  const ProofResult result =
      prove(construction, fraction_bits, *request.proof_folder, options, limits);
  return {(request.json ? proof_json : proof_text)(construction, result),
          exit_code(result.verdict)};
}

Reply table_command(const Request& request, const Options& options) {
  const TableStyle style = table_style_named(request.json ? "json" : request.style);
  Sweep sweep{
      request.name.empty() ? headline_rows() : sweep_rows(request.name, request.parameters()),
      request.formats(), request.tune, request.widths, request.most_bits()};
  const bool draws = request.plot || request.grid;
  if (sweep.widths && (sweep.rows[0].name != "qsa-rip" || draws || request.proof_folder ||
                       !sweep.formats.empty())) {
    throw InputError(
        "--widths is a table of its own for qsa-rip; give it no plot, proof or format");
  }
  if (draws) require_plottable(sweep);
  const CoqLimits limits = request.coq_limits();
  const std::optional<CoqFolder> folder(request.proof_folder);
  run_sweep(sweep, options);
  if (folder) prove_sweep(sweep, *folder, options, limits);
  Reply reply{(sweep.widths ? write_width_table : write_table)(sweep, style),
              sweep.is_undecided() ? kUndecided : kDone};
  if (request.plot) reply.figures.emplace_back(*request.plot, precision_figure(sweep));
  if (request.grid) reply.figures.emplace_back(*request.grid, pass_fail_figure(sweep));
  return reply;
}

}  // namespace attest
