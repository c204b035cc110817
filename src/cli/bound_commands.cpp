#include "attest/io/model_file.hpp"
#include "attest/numeric/errors.hpp"
#include "cli/commands.hpp"
#include "report/bound_json.hpp"
#include "report/bound_text.hpp"

namespace attest {
namespace {

Reply named_bound(const Request& request, const Options& options) {
  Suspect suspect{.format = request.one_format()};
  if (request.matrix_file) suspect.read_matrix(*request.matrix_file, options);
  if (request.model_file) {
    ModelFile file = load_model(*request.model_file, options);
    suspect.subject = std::move(file.construction.subject);
    suspect.own_format = file.format;
  }
  if (const auto found = attack_with_bound(request.name, request.parameters(), suspect, options)) {
    return {request.json ? report_json(*found) : report_text(*found),
            found->attack.inputs.empty() ? kDone : kRefuted};
  }
  const BoundResult result = check_bound(request.name, request.parameters(), suspect, options);
  return {request.json ? report_json(result) : report_text(result), exit_code(result.verdict)};
}

}  // namespace

Reply bound_command(const Request& request, const Options& options) {
  if (!request.compare && request.style != "text")
    throw InputError("--as goes with --compare; use --json");
  if (request.compare && !request.name.empty())
    throw InputError("--compare is a table of its own; give it no name");
  if (!request.name.empty()) return named_bound(request, options);
  if (request.matrix_file || request.model_file || request.one_format()) {
    throw InputError("a matrix, a model or a format needs a bound; name one, as in qsa-mlp");
  }
  if (!request.compare) return {request.json ? bound_list_json() : bound_list_text()};
  return {comparison_table(compare_bounds(options),
                           table_style_named(request.json ? "json" : request.style))};
}

Reply errata_command(const Request& request, const Options& options) {
  const std::vector<ErratumResult> results = run_errata(errata(), options);
  return {request.json ? errata_json(results) : errata_text(results),
          std::ranges::all_of(results, &ErratumResult::is_confirmed) ? kDone : kRefuted};
}

}  // namespace attest
