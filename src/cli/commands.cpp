#include "cli/commands.hpp"

#include <algorithm>

#include "attest/numeric/errors.hpp"
#include "constructions/recipe.hpp"
#include "io/input_text.hpp"
#include "io/json_report.hpp"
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

Reply eval_averaging(const Request& request, const Options& options) {
  const Format format = request.one_format();
  const AveragingInput input = read_averaging_input(request.input, request.data);
  NamedValues parameters = request.parameters();
  add_if_missing(parameters, "N", input.data.size());
  add_if_missing(parameters, "q", input.subsets[0].size());
  const Construction construction = build(request.name, parameters, options);
  const AveragingEvaluation result =
      evaluate(std::get<AveragingUnit>(construction.subject), format, input);
  return {request.json ? evaluation_json(format, result)
                       : evaluation_text(construction, format, input, result)};
}

}  // namespace

Reply list_command(const Request& request, const Options& /*options*/) {
  return {request.json ? list_json() : list_text()};
}

Reply check_command(const Request& request, const Options& options) {
  const Format format = request.one_format();
  const Construction construction = build(request.name, request.parameters(), options);
  const CheckResult result = check(construction.subject, format, options);
  return {(request.json ? check_json : check_text)(construction, result),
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
  const Runs input = read_tokens(claim.model, typed);
  const Evaluation result = evaluate(claim, format, input, {.working_bits = options.working_bits});
  return {request.json ? evaluation_json(format, result)
                       : evaluation_text(construction, format, input, result),
          result.outcome == Outcome::open ? kUndecided : kDone};
}

Reply precision_command(const Request& request, const Options& options) {
  const long max_bits = request.most_bits(kDefaultMaxBits);
  const Construction construction = build(request.name, request.parameters(), options);
  const PrecisionResult result = precision(construction.subject, options, max_bits);
  return {(request.json ? precision_json : precision_text)(construction, result),
          exit_code(result.verdict)};
}

Reply table_command(const Request& request, const Options& options) {
  const TableStyle style = table_style_named(request.json ? "json" : request.style);
  Sweep sweep{
      request.name.empty() ? headline_rows() : sweep_rows(request.name, request.parameters()),
      request.formats(), request.most_bits(kDefaultMaxBits)};
  run_sweep(sweep, options);
  return {write_table(sweep, style),
          std::ranges::any_of(sweep.rows, &SweepRow::is_undecided) ? kUndecided : kDone};
}

}  // namespace attest
