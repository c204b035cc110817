#include "run/progress_json.hpp"

namespace attest {

void to_json(nlohmann::json& json, const Progress& progress) {
  const Tally& tally = progress.tally;
  json = {{"done", progress.done},
          {"visited", tally.visited},
          {"promised", tally.promised.str()},
          {"failures", tally.failures.str()},
          {"asked", tally.asked},
          {"integer_bits", tally.integer_bits}};
  if (tally.first_wrong) json["first_wrong"] = *tally.first_wrong;
  if (tally.first_open) json["first_open"] = *tally.first_open;
  if (const auto& error = tally.worst_error) {
    json["worst_error"] = nlohmann::json::array({error->lower().str(), error->upper().str()});
  }
}

void from_json(const nlohmann::json& json, Progress& progress) {
  const auto number = [](const nlohmann::json& text) {
    return parse_rational(text.get<std::string>());
  };
  Tally& tally = progress.tally;
  json.at("done").get_to(progress.done);
  json.at("visited").get_to(tally.visited);
  tally.promised = numerator(number(json.at("promised")));
  tally.failures = numerator(number(json.at("failures")));
  json.at("asked").get_to(tally.asked);
  json.at("integer_bits").get_to(tally.integer_bits);
  if (json.contains("first_wrong")) tally.first_wrong = json["first_wrong"].get<std::uint64_t>();
  if (json.contains("first_open")) tally.first_open = json["first_open"].get<std::uint64_t>();
  if (json.contains("worst_error")) {
    tally.worst_error = {number(json["worst_error"].at(0)), number(json["worst_error"].at(1))};
  }
}

}  // namespace attest
