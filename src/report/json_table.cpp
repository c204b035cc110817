#include "report/json_fields.hpp"
#include "report/json_report.hpp"
#include "report/text_report.hpp"

namespace attest {
namespace {

void add_file_or_limit(const CoqVerdict& said, Json& json) {
  if (said.is_accepted()) json["proof"] = said.file.string();
  if (!said.problem.empty()) json["proof_limit"] = said.problem;
}

void add_proofs(const RowProofs& proofs, Json& row) {
  const auto mark = [](const CoqVerdict& said, Json& figure) {
    figure["machine_checked"] = said.is_accepted();
    add_file_or_limit(said, figure);
  };
  const auto has = [&](const char* key) { return row.contains(key) && !row[key].is_null(); };
  if (has("least")) mark(proofs.least, row["least"]);
  if (has("stable")) mark(proofs.stable, row["stable"]);
  if (has("tuned")) {
    mark(proofs.tuned, row["tuned"]);
    add_minimum(proofs.tuned_minimum.problem, row["tuned"]);
  }
  for (std::size_t k = 0; k < proofs.checks.size(); ++k) mark(proofs.checks[k], row["checks"][k]);
  add_file_or_limit(proofs.least, row);
}

Json row_json(const SweepRow& row, const Sweep& sweep) {
  if (!row.construction) {
    return {{"verdict", row.is_invalid ? "invalid" : "undecided"},
            {row.is_invalid ? "problem" : "limit", row.problem},
            {"construction", row.name},
            {"parameters", to_object(row.parameters)}};
  }
  Json json = sweep.searches ? precision_fields(*row.construction, row.precision) : Json::object();
  json.erase("failing");
  if (row.closed_form) json["closed_form_fraction_bits"] = *row.closed_form;
  if (sweep.tune) json["tuned"] = tuned_threshold_json(row.tuned);
  if (!row.tuned.limit.empty()) json["tuned_limit"] = row.tuned.limit;
  for (const CheckResult& checked : row.checks) {
    json["checks"].push_back(check_fields(*row.construction, checked));
  }
  if (sweep.proved_in_coq) add_proofs(row.coq, json);
  json.update(construction_json(*row.construction));
  return json;
}

}  // namespace

std::string sweep_json(const Sweep& sweep) {
  Json rows = Json::array();
  for (const SweepRow& row : sweep.rows) rows.push_back(row_json(row, sweep));
  return dumped({{"rows", rows}, {"note", kMinimaNote}});
}

std::string key_widths_json(const Sweep& sweep) {
  const auto width = [](const std::optional<std::size_t>& found) {
    return found ? Json(*found) : Json();
  };
  Json rows = Json::array();
  for (const SweepRow& row : sweep.rows) {
    Json json{{"parameters", to_object(row.parameters)},
              {"works", width(row.widths.works)},
              {"leak_at_most_one_half", width(row.widths.leak_at_most_half)},
              {"delta_at_most_one_quarter", width(row.widths.delta_at_most_quarter)}};
    const std::string problem = row.problem + row.widths.limit;
    if (!problem.empty()) json[row.is_invalid ? "problem" : "limit"] = problem;
    rows.push_back(json);
  }
  return dumped({{"rows", rows}});
}

}  // namespace attest
