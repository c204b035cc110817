// What the JSON reports share.
#pragma once

#include <nlohmann/json.hpp>

#include "constructions/recipe.hpp"

namespace attest {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& json);
Json to_object(const NamedValues& values);
Json parameters_json(const std::vector<Parameter>& parameters);
/// Numbers, or strings where tokens have names.
Json tokens_json(const Model& model, const Input& input);

Json exact_strings(const std::vector<Rational>& numbers);

}  // namespace attest
