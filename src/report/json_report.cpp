#include "report/json_report.hpp"

#include "constructions/recipe.hpp"
#include "constructions/title.hpp"
#include "model/stored_unit.hpp"
#include "model/structure.hpp"
#include "numeric/floats.hpp"
#include "report/explanation.hpp"
#include "report/findings_text.hpp"
#include "report/json_fields.hpp"
#include "report/text_report.hpp"
#include "report/theorem_report.hpp"
#include "typed/input_text.hpp"

namespace attest {
namespace {

Json enclosures_json(const std::vector<Enclosure>& values) {
  Json json = Json::array();
  for (const Enclosure& value : values) json.push_back(enclosure_json(value));
  return json;
}

Json float_json(const Format& format) {
  return {{"name", format.name()},
          {"bits", format.float_bits()},
          {"exponent_bits", exponent_bits_of(format)},
          {"fraction_bits", format.fraction_bits()}};
}

Json correct_json(Outcome outcome) {
  return outcome == Outcome::open ? Json() : Json(outcome == Outcome::right);
}

Json with_skipped(Json json, const Construction& construction) {
  if (const std::string skipped = skipped_in(construction); !skipped.empty()) {
    json[kSkippedFact] = skipped;
  }
  return json;
}

}  // namespace

std::string list_json() {
  Json list = Json::array();
  for (const Recipe& recipe : recipes()) {
    list.push_back({{"name", recipe.name},
                    {"source", recipe.source},
                    {"summary", recipe.summary},
                    {"promised", recipe.promised_shape},
                    {"parameters", parameters_json(recipe.parameters)}});
  }
  return dumped({{"constructions", list}, {"theorems", theorem_list_json()}});
}

std::string tuned_json(const Construction& construction, const TunedResult& result) {
  Json json{{"verdict", name_of(result.verdict)}, {"least", tuned_threshold_json(result)}};
  if (!result.limit.empty()) json["limit"] = result.limit;
  json.update(arith_json(result.arith));
  json.update(construction_json(construction));
  json["note"] = std::string(kTunedNote) + " " + kMinimaNote;
  return dumped(json);
}

std::string search_json(const Construction& given, const WeightSearchResult& result,
                        const std::optional<std::string>& file) {
  Json json{{"verdict", name_of(result.verdict)},
            {"found", threshold_json(result.found)},
            {"given", threshold_json(result.given)},
            {"optimal", result.is_optimal()}};
  if (result.lower_bound) json["lower_bound"] = *result.lower_bound;
  if (file && result.claim) json["file"] = *file;
  if (!result.limit.empty()) json["limit"] = result.limit;
  json.update(arith_json({}));
  json.update(construction_json(
      result.claim ? Construction{given.name, *result.claim, given.parameters} : given));
  return dumped(json);
}

std::string floats_json(const Construction& construction, const FloatPrecisionResult& result) {
  Json json{{"verdict", name_of(result.verdict)},
            {"least", result.least ? float_json(*result.least) : Json()},
            {"frontier", Json::array()}};
  for (const Format& format : result.frontier) json["frontier"].push_back(float_json(format));
  if (!result.limit.empty()) json["limit"] = result.limit;
  json.update(result.least ? remarks_json(construction.subject, {*result.least})
                           : arith_json(result.arith));
  json.update(construction_json(construction));
  json["note"] = kMinimaNote;
  return dumped(json);
}

std::string check_json(const Construction& construction, const CheckResult& result,
                       const DeltaReport& delta) {
  Json json = check_fields(construction, result);
  if (!delta.limit.empty()) json["delta_limit"] = delta.limit;
  if (const auto& isometry = delta.found) {
    json["delta"] = enclosure_json(isometry->delta);
    json["delta"]["at_most_one_quarter"] = isometry->at_most_a_quarter;
    json["delta"]["supports"] = isometry->supports;
  }
  json.update(construction_json(construction));
  return dumped(json);
}

std::string precision_json(const Construction& construction, const PrecisionResult& result) {
  Json json = precision_fields(construction, result);
  json.update(construction_json(construction));
  json["note"] = kMinimaNote;
  return dumped(json);
}

std::string evaluation_json(const Construction& construction, const Format& format,
                            const Evaluation& result) {
  std::size_t length = 0;
  for (const RowResult& row : result.rows) length += row.count;
  const bool by_run = length > kMostTokensListed && length > result.rows.size();
  Json json{{"output", Json::array()}, {"expected", Json::array()}, {"values", Json::array()}};
  for (const RowResult& row : result.rows) {
    const Json values = enclosures_json(row.values);
    for (std::size_t copy = 0; copy < (by_run ? 1 : row.count); ++copy) {
      json["output"].push_back(row.output.empty() ? Json() : Json(row.output));
      json["expected"].push_back(row.expected ? Json(*row.expected) : Json());
      json["values"].push_back(values);
    }
    if (by_run) json["run_lengths"].push_back(row.count);
  }
  if (std::get<Claim>(construction.subject).task.generate) {
    json["decoded"] = outputs_of_steps(result);
    if (result.outcome != Outcome::right) json["step"] = result.decoded.size() + 1;
  }
  json["correct"] = correct_json(result.outcome);
  if (result.fault) json["fault"] = result.fault->what;
  if (result.failing_arith) json["failing_arith"] = result.failing_arith->name();
  json["within_promise"] = result.promised;
  json["format"] = format_json(format, result.integer_bits);
  json.update(remarks_json(construction.subject, FormatInUse::of(format, result)));
  return dumped(with_skipped(json, construction));
}

std::string evaluation_json(const Construction& construction, const Format& format,
                            const AveragingEvaluation& result, const Rational& tolerance) {
  Json json{{"output", Json::array()}, {"expected", Json::array()}, {"error", Json::array()}};
  for (const AveragingRow& row : result.rows) {
    json["output"].push_back(enclosures_json(row.output));
    json["expected"].push_back(exact_strings(row.expected));
    json["error"].push_back(enclosure_json(row.error));
  }
  json["correct"] = correct_json(outcome_of(result, tolerance));
  if (result.fault) json["fault"] = result.fault->what;
  json["format"] = format_json(format, result.integer_bits);
  json.update(remarks_json(construction.subject, FormatInUse::of(format, result)));
  return dumped(with_skipped(json, construction));
}

std::string proof_json(const Construction& construction, const ProofResult& result) {
  Json json{{"verdict", name_of(result.verdict)}};
  if (!result.theorem.empty()) json["theorem"] = result.theorem;
  if (!result.file.empty()) json["proof"] = result.file.string();
  if (result.minimum_limit) add_minimum(*result.minimum_limit, json);
  json.update(arith_json(result.format.arith(), result.format.rounds()));
  if (!result.limit.empty()) json["limit"] = result.limit;
  json.update(construction_json(construction));
  return dumped(json);
}

std::string saved_json(const Construction& construction, const std::string& path) {
  return dumped(with_skipped({{"file", path}}, construction));
}

std::string undecided_json(const std::string& limit) {
  return dumped({{"verdict", name_of(Verdict::undecided)}, {"limit", limit}});
}

}  // namespace attest
