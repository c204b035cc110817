#include "report/json_fields.hpp"

#include "constructions/title.hpp"
#include "model/structure.hpp"
#include "numeric/enclosure_math.hpp"
#include "report/explanation.hpp"
#include "report/findings_text.hpp"
#include "report/text_report.hpp"
#include "typed/input_text.hpp"

namespace attest {
namespace {

Json shape_json(const Shape& shape) {
  return {{"depth", shape.depth},
          {"heads", shape.heads},
          {"order", shape.order},
          {"key_width", shape.key_width},
          {"value_width", shape.value_width},
          {"stream_width", shape.stream_width},
          {"residual", shape.residual},
          {"mlp_width", shape.mlp_width},
          {"has_expression_mlp", shape.has_expression_mlp}};
}

Json witness_json(const Model& model, const Runs& input) {
  Json json;
  if (length_of(input) > kMostTokensListed) {
    for (const auto& [token, count] : sorted_and_merged(input))
      json["counts"][token_name(model, token)] = count;
    // Counts say nothing of order, so they stand alone only for a sorted input.
    if (std::ranges::is_sorted(input, {}, &TokenRun::token)) return json;
  }
  json["input"] = tokens_json(model, spell_out(input));
  return json;
}

Json long_witness_json(const Model& model, const Counterexample& failure) {
  Json json;
  for (const auto& [token, count] : failure.long_input) {
    json["runs"].push_back({{"token", tokens_json(model, {token}).at(0)}, {"count", count.str()}});
  }
  if (failure.position != 0) json["run"] = failure.position;
  return json;
}

Json counterexample_json(const Construction& construction, const CheckResult& result) {
  const Counterexample& failure = *result.counterexample;
  Json json;
  const auto* claim = std::get_if<Claim>(&construction.subject);
  if (!failure.long_input.empty()) {
    json = long_witness_json(claim->model, failure);
  } else if (claim != nullptr) {
    json = witness_json(claim->model, failure.input);
    if (failure.position != 0) json["position"] = failure.position;
    if (claim->task.generate) {
      json["decoded"] = tokens_json(claim->model, failure.decoded);
      json["step"] = failure.decoded.size() + 1;
    }
  } else {
    json["subset"] = failure.averaging.subsets[0];
    for (const auto& vector : failure.averaging.data) json["data"].push_back(exact_strings(vector));
  }
  if (!failure.expected.empty()) json["expected"] = failure.expected;
  json[failure.is_fault ? "fault" : "got"] = failure.got;
  if (failure.arith) json["arith"] = failure.arith->name();
  if (failure.wanted_logit) json["wanted_logit"] = enclosure_json(*failure.wanted_logit);
  if (failure.winning_logit) json["winning_logit"] = enclosure_json(*failure.winning_logit);
  if (construction.origin != Construction::Origin::code && failure.long_input.empty()) {
    json["replay"] = replay_command(construction, result.format, failure);
  }
  return json;
}

void add_findings(const Claim* claim, const CheckResult& result, Json& json) {
  for (const auto& [key, figure] : {std::pair{"worst_error", &result.worst_error},
                                    std::pair{"least_margin", &result.least_margin}}) {
    if (!*figure) continue;
    json[key] = enclosure_json(**figure);
    if (claim != nullptr) json[key].update(witness_json(claim->model, result.worst_input));
  }
  if (!result.margin_limit.empty()) json["margin_limit"] = result.margin_limit;
  if (result.failing_inputs) {
    Json& list = json["failing_inputs"] = Json::array();
    for (const Input& input : *result.failing_inputs) {
      list.push_back(claim != nullptr ? tokens_json(claim->model, input) : Json(input));
    }
  }
  if (result.failures_at_most) {
    json["failures_at_least"] = result.failures_at_least->str();
    json["failures_at_most"] = result.failures_at_most->str();
  }
  if (result.open_share)
    json["open_share"] = to_decimal(*result.open_share, kErrorDigits, Direction::up);
  if (const auto& count = result.partial_count) {
    json["partial_count"] = {{"visited", std::to_string(count->visited)},
                             {"cases", std::to_string(count->cases)},
                             {"failures", count->failures.str()}};
  }
}

}  // namespace

Json enclosure_json(const Enclosure& value) {
  return {{"lower", to_decimal(value.lower(), kErrorDigits, Direction::down)},
          {"upper", to_decimal(value.upper(), kErrorDigits, Direction::up)}};
}

Json arith_json(const Arith& arith, bool rounds) {
  Json json{{"arith", arith.name()}, {"rounding", rounding_rule(arith, rounds)}};
  if (const auto conditions = conditions_of(arith); !conditions.empty())
    json["conditions"] = conditions;
  return json;
}

Json remarks_json(const Subject& subject, const FormatInUse& used) {
  Json json = arith_json(used.format.arith(), used.format.rounds());
  if (const std::string cause = used.cause_of_integer_bits(); !cause.empty())
    json["integer_bits_set_by"] = cause;
  if (const auto warning = constant_warning(subject, used)) json["constant_warning"] = *warning;
  return json;
}

Json format_json(const Format& format, std::optional<long> integer_bits) {
  Json json{{"name", format.name()}};
  if (format.kind() == Format::Kind::floating) {
    json["bits"] = format.float_bits();
    json["arithmetic"] = describe_format(format, 0);
  } else if (format.kind() == Format::Kind::fixed) {
    if (integer_bits) {
      json["bits"] = 1 + *integer_bits + format.fraction_bits();
      json["integer_bits"] = *integer_bits;
    }
    json["fraction_bits"] = format.fraction_bits();
  }
  return json;
}

Json construction_json(const Construction& construction) {
  Json json{{"construction", construction.name},
            {"parameters", to_object(construction.parameters)},
            {"model", shape_json(shape_of(construction.subject))}};
  if (const auto unused = unused_layers(construction.subject); !unused.empty())
    json["model"]["unused_layers"] = unused;
  if (!construction.promised_shape.empty()) json["promised"] = construction.promised_shape;
  json.update(to_object(construction.facts));
  return json;
}

Json check_fields(const Construction& construction, const CheckResult& result) {
  Json json{{"verdict", name_of(result.verdict)}, {"method", name_of(result.method)}};
  if (result.inputs) json["inputs"] = result.inputs->str();
  const auto* claim = std::get_if<Claim>(&construction.subject);
  if (claim != nullptr && !claim->task.length) json["inputs"] = "all";
  if (result.right_up_to) json["right_up_to"] = std::to_string(*result.right_up_to);
  if (result.states) json["states"] = std::to_string(*result.states);
  if (result.failures) json["failures"] = result.failures->str();
  if (const auto& first = result.first_failing_length) json["first_failing_length"] = first->str();
  const bool decided = result.verdict != Verdict::undecided;
  json["format"] =
      format_json(result.format, decided ? std::optional(result.integer_bits) : std::nullopt);
  if (const auto least = result.integer_bits_at_least) {
    json["format"] = format_json(result.format, {});
    json["format"].update({{"bits_at_most", *result.bits()},
                           {"integer_bits_at_least", *least},
                           {"integer_bits_at_most", result.integer_bits}});
  }
  json.update(remarks_json(construction.subject, FormatInUse::of(result)));
  if (result.counterexample) json["counterexample"] = counterexample_json(construction, result);
  add_findings(claim, result, json);
  if (!result.limit.empty()) json["limit"] = result.limit;
  return json;
}

Json threshold_json(const std::optional<Threshold>& threshold) {
  if (!threshold) return nullptr;
  return {{threshold->is_upper_bound ? "bits_at_most" : "bits", threshold->bits},
          {"fraction_bits", threshold->fraction_bits}};
}

Json tuned_threshold_json(const TunedResult& result) {
  Json json = threshold_json(result.least);
  if (result.least) json["c"] = result.c.str();
  return json;
}

Json precision_fields(const Construction& construction, const PrecisionResult& result) {
  Json json{{"verdict", name_of(result.verdict)},
            {"least", threshold_json(result.least)},
            {"stable", threshold_json(result.stable)},
            {"proved", result.proved},
            {"passing_below_stable", result.passing_below_stable},
            {"failing", Json::array()}};
  if (result.stable) json["stable"]["proved"] = result.proved;
  if (!result.proved && !result.by_fraction_bits.empty()) {
    json["checked_up_to"] = result.by_fraction_bits.size() - 1;
    if (result.stable) json["stable"]["checked_up_to"] = result.by_fraction_bits.size() - 1;
  }
  for (const CheckResult& checked : result.by_fraction_bits) {
    if (!checked.counterexample) continue;
    json["failing"].push_back({{"fraction_bits", checked.format.fraction_bits()},
                               {"counterexample", counterexample_json(construction, checked)}});
    if (const auto& first = checked.first_failing_length) {
      json["failing"].back()["first_failing_length"] = first->str();
    }
  }
  const CheckResult* least = least_check(result);
  json.update(least != nullptr ? remarks_json(construction.subject, FormatInUse::of(*least))
                               : arith_json(result.arith));
  if (result.only_rounding_passes) json["warning"] = kRoundingWarning;
  if (!result.limit.empty()) json["limit"] = result.limit;
  return json;
}

void add_minimum(const std::string& limit, Json& json) {
  json["minimum_checked"] = limit.empty();
  if (!limit.empty()) json["minimum_limit"] = limit;
}

}  // namespace attest
