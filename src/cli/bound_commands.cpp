#include "attest/io/model_file.hpp"
#include "attest/numeric/errors.hpp"
#include "cli/commands.hpp"
#include "io/bound_json.hpp"
#include "io/bound_text.hpp"
#include "numeric/matrix_file.hpp"

namespace attest {
namespace {

Suspect suspect_of(const Request& request, const Options& options) {
  Suspect suspect{.format = request.one_format()};
  if (suspect.format && !request.matrix_file && !request.model_file && request.name != "congest") {
    throw InputError("a format rounds a matrix or a model; give one, or leave the format out");
  }
  if (request.matrix_file) suspect.matrix = read_matrix_file(*request.matrix_file).rows;
  if (request.model_file) {
    ModelFile file = load_model(*request.model_file, options);
    suspect.subject = std::move(file.construction.subject);
    if (!suspect.format) suspect.format = file.format;
  }
  return suspect;
}

}  // namespace

Reply bound_command(const Request& request, const Options& options) {
  if (request.compare) {
    if (!request.name.empty()) throw InputError("--compare is a table of its own; give it no name");
    const TableStyle style = table_style_named(request.json ? "json" : request.style);
    return {comparison_table(compare_bounds(options), style)};
  }
  if (request.name.empty()) return {request.json ? bound_list_json() : bound_list_text()};
  const Suspect suspect = suspect_of(request, options);
  if (const auto found = attack_with_bound(request.name, request.parameters(), suspect, options)) {
    return {request.json ? report_json(*found) : report_text(*found),
            found->attack.inputs.empty() ? kDone : kRefuted};
  }
  const BoundResult result = check_bound(request.name, request.parameters(), suspect, options);
  return {request.json ? report_json(result) : report_text(result), exit_code(result.verdict)};
}

Reply errata_command(const Request& request, const Options& options) {
  const std::vector<ErratumResult> results = run_errata(errata(), options);
  return {request.json ? errata_json(results) : errata_text(results),
          std::ranges::all_of(results, &ErratumResult::is_confirmed) ? kDone : kRefuted};
}

}  // namespace attest
