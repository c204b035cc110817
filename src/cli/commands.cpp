#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "attest/numeric/errors.hpp"
#include "cli/source.hpp"
#include "constructions/recipe.hpp"
#include "constructions/title.hpp"
#include "coq/library_theorems.hpp"
#include "jobs/ledger_entry.hpp"
#include "jobs/search_job.hpp"
#include "model_file/document.hpp"
#include "precision/scaled_family.hpp"
#include "report/evaluation_report.hpp"
#include "report/json_report.hpp"
#include "report/sweep_plots.hpp"
#include "report/table.hpp"
#include "report/text_report.hpp"
#include "report/theorem_report.hpp"
#include "support/files.hpp"

namespace attest {
namespace {

/// By name, the input shows N, and for averaging q.
ModelFile open_with_sizes(Request request, const NamedValues& sizes, const Options& options) {
  const NamedValues given = request.parameters();
  for (const auto& [name, value] : sizes) {
    if (std::ranges::count(given, name, &NamedValues::value_type::first) > 0) continue;
    request.assignments.push_back(fmt::format("{}={}", name, value));
  }
  return open_source(request, options);
}

InputKind input_kind_of(const Subject& subject, const std::string& input) {
  const auto* claim = std::get_if<Claim>(&subject);
  if (claim == nullptr) return InputKind::subsets_and_data;
  const auto& names = claim->model.token_names;
  return std::ranges::count(names, 1U, &std::string::size) > 0 &&
                 std::ranges::count(names, input) == 0
             ? InputKind::letters
             : InputKind::tokens;
}

Reply reply_with(const Request& request, const EvaluationReport& report) {
  Reply reply{request.json ? report.json : report.text, report.is_open ? kUndecided : kDone};
  if (report.figure) reply.figures.emplace_back(*request.plot, *report.figure);
  return reply;
}

Reply eval_averaging(const Request& request, std::optional<ModelFile> source,
                     const Options& options) {
  const AveragingInput input = read_averaging_input(request.input, request.data);
  if (!source) {
    source = open_with_sizes(
        request,
        {{"N", std::to_string(input.data.size())}, {"q", std::to_string(input.subsets[0].size())}},
        options);
  }
  return reply_with(
      request, report_evaluation(source->construction, source->format.value_or(Format::exact()),
                                 input, request.plot.has_value()));
}

Reply eval_tokens(const Request& request, TypedRuns typed, std::optional<ModelFile> source,
                  const Options& options) {
  if (!source) {
    const Recipe& recipe = recipe_named(request.name);
    const std::size_t length = frame_input(typed, recipe.opening, recipe.closing);
    source = open_with_sizes(request, {{"N", std::to_string(length)}}, options);
  }
  return reply_with(
      request, report_evaluation(source->construction, source->format.value_or(Format::exact()),
                                 typed, request.plot.has_value(), options));
}

std::vector<SweepRow> headline_rows() {
  return {{"match2", {{"N", "5"}, {"M", "7"}}},
          {"match2", {{"N", "6"}, {"M", "8"}}},
          {"match2", {{"N", "1000000"}, {"M", "61"}}},
          {"match3", {{"N", "4"}, {"M", "7"}}},
          {"match3", {{"N", "8"}, {"M", "11"}}},
          {"qsa-rip", {{"N", "8"}, {"q", "2"}, {"eps", "1/10"}, {"keys", "random"}}},
          {"qsa-rip", {{"N", "16"}, {"q", "3"}, {"eps", "1/10"}, {"keys", "hadamard"}}},
          {"qsa-cyclic", {{"N", "8"}, {"q", "2"}, {"eps", "1/10"}}},
          {"qsa-cyclic", {{"N", "16"}, {"q", "3"}, {"eps", "1/10"}}}};
}

Sweep sweep_asked_for(const Request& request, const Options& options) {
  Sweep sweep{{}, request.formats(), request.tune, request.widths, request.most_bits()};
  std::optional<Format> of_file;
  if (request.name.empty()) {
    sweep.rows = headline_rows();
  } else if (!names_model_file(request)) {
    sweep.rows = sweep_rows(request.name, request.parameters());
  } else {
    const auto [loaded, format] = read_source(request, options);
    sweep.rows = {{loaded.name, loaded.parameters, loaded,
                   request.tune ? family_of(loaded, options) : Family()}};
    of_file = format;
  }
  sweep.choose_arithmetics(request.ariths(of_file));
  return sweep;
}

}  // namespace

Reply list_command(const Request& request, const Options& /*options*/) {
  return {request.json ? list_json() : list_text()};
}

Reply check_command(const Request& request, const Options& options) {
  const auto [construction, format] = open_source(request, options);
  if (request.delta) require_measurable_delta(construction.subject, options);
  const CheckResult result = check(construction.subject, format.value_or(Format::exact()),
                                   under_ledger(options, request.ledger, construction));
  const DeltaReport delta = delta_to_report(construction.subject, request.delta, options);
  return {(request.json ? check_json : check_text)(construction, result, delta),
          exit_code(result.verdict)};
}

Reply eval_command(const Request& request, const Options& options) {
  std::optional<ModelFile> file;
  if (names_model_file(request)) file = open_source(request, options);
  const InputKind kind = file ? input_kind_of(file->construction.subject, request.input)
                              : recipe_named(request.name).input_kind;
  if (kind == InputKind::subsets_and_data) return eval_averaging(request, std::move(file), options);
  if (!request.data.empty()) throw InputError("only sparse averaging takes --data; remove it");
  return eval_tokens(request, split_input(request.input, kind == InputKind::letters),
                     std::move(file), options);
}

Reply export_command(const Request& request, const Options& options) {
  if (request.out_file) require_writable(*request.out_file);
  const ModelFile source = open_source(request, options);
  if (!request.out_file) return {write_document(document_of(source), options)};
  save_model(source, *request.out_file, options);
  return {request.json ? saved_json(source.construction, *request.out_file)
                       : fmt::format("wrote {} to {}\n{}", title_of(source.construction),
                                     *request.out_file, skipped_line(source.construction))};
}

Reply precision_command(const Request& request, const Options& options) {
  const std::optional<long> max_bits = request.most_bits();
  if (request.floats && (request.tune || request.least))
    throw InputError("--floats is a search of its own; leave out --tune and --least");
  const auto [construction, format] = read_source(request, options);
  Options kept = under_ledger(options, request.ledger, construction);
  kept.arith = request.one_arith(format);
  if (request.floats) {
    const FloatPrecisionResult found =
        float_precision(construction.subject, kept, max_bits.value_or(kDefaultMaxBits));
    return {(request.json ? floats_json : floats_text)(construction, found),
            exit_code(found.verdict)};
  }
  if (request.tune) {
    const Family family = family_of(construction, options);
    const TunedResult tuned = tune_up_to(family, kept, max_bits);
    return {(request.json ? tuned_json : tuned_text)(construction, tuned),
            exit_code(tuned.verdict)};
  }
  const PrecisionResult result =
      precision(construction.subject, kept, max_bits.value_or(kDefaultMaxBits));
  return {(request.json ? precision_json : precision_text)(construction, result),
          exit_code(result.verdict)};
}

Reply search_command(const Request& request, const Options& options) {
  const auto [given, format] = read_source(request, options);
  Options chosen = options;
  chosen.arith = request.one_arith(format);
  const WeightSearchResult result = search_and_save(given, request.out_file, chosen);
  return {(request.json ? search_json : search_text)(given, result, request.out_file),
          exit_code(result.verdict)};
}

Reply prove_command(const Request& request, const Options& options) {
  const CoqLimits limits = request.coq_limits();
  const std::optional<Format> asked = request.one_format();
  const auto figures =
      std::ranges::count(std::array{asked.has_value(), request.stable, request.tune}, true);
  if (figures > 1)
    throw InputError("a proof is of one figure; give one of --frac, --format, --stable and --tune");
  if (request.name.empty()) {
    if (figures > 0 || request.arith || request.max_bits)
      throw InputError("that figure is of one construction; name it, as in `attest prove match2`");
    const CoqVerdict said =
        prove_library_theorems(CoqFolder(*request.proof_folder), options, limits);
    return {(request.json ? theorems_proved_json : theorems_proved_text)(said),
            said.is_accepted() ? kDone : kUndecided};
  }
  const auto [construction, format] = read_source(request, options);
  Options chosen = options;
  chosen.arith = request.one_arith(format);
  const Minimum untuned = request.stable ? Minimum::stable : Minimum::least;
  const ProofResult result =
      asked ? prove(construction, *asked, *request.proof_folder, chosen, limits)
            : prove(construction, request.tune ? Minimum::tuned : untuned, *request.proof_folder,
                    chosen, limits, request.most_bits());
  return {(request.json ? proof_json : proof_text)(construction, result),
          exit_code(result.verdict)};
}

Reply table_command(const Request& request, const Options& options) {
  const TableStyle style = table_style_named(request.json ? "json" : request.style);
  Sweep sweep = sweep_asked_for(request, options);
  const bool draws = request.plot || request.grid;
  if (sweep.widths && (draws || request.proof_folder || !sweep.formats.empty())) {
    throw InputError(
        "--widths is a table of its own for qsa-rip; give it no plot, proof or format");
  }
  if (draws) require_plottable(sweep);
  const CoqLimits limits = request.coq_limits();
  const bool writes = request.ledger == nullptr || request.ledger->is_leader();
  const std::optional<CoqFolder> folder(writes ? request.proof_folder : std::nullopt);
  run_sweep(sweep, options, request.ledger);
  if (request.ledger != nullptr) request.ledger->save();  // Coq may take long
  if (folder) prove_sweep(sweep, *folder, options, limits);
  Reply reply{(sweep.widths ? write_width_table : write_table)(sweep, style),
              sweep.is_undecided() ? kUndecided : kDone};
  if (request.plot) reply.figures.emplace_back(*request.plot, precision_figure(sweep));
  if (request.grid) reply.figures.emplace_back(*request.grid, pass_fail_figure(sweep));
  return reply;
}

}  // namespace attest
