#include "report/json_parts.hpp"

#include "model/readout.hpp"

namespace attest {

std::string dumped(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json to_object(const NamedValues& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = value;
  return json;
}

Json parameters_json(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters) {
    const std::string& value = parameter.default_value;
    list.push_back({{"name", parameter.name},
                    {"default", value.empty() ? Json() : Json(value)},
                    {"help", parameter.help}});
  }
  return list;
}

Json tokens_json(const Model& model, const Input& input) {
  Json list = Json::array();
  for (const Token token : input) {
    list.push_back(model.token_names.empty() ? Json(token) : Json(token_name(model, token)));
  }
  return list;
}

Json exact_strings(const std::vector<Rational>& numbers) {
  Json list = Json::array();
  for (const Rational& number : numbers) list.push_back(number.str());
  return list;
}

}  // namespace attest
