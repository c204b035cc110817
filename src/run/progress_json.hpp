// Progress as checkpoints hold it and as processes exchange it.
#pragma once

#include <nlohmann/json.hpp>

#include "run/ledger.hpp"

namespace attest {

void to_json(nlohmann::json& json, const Progress& progress);
/// Throws nlohmann::json::exception or InputError if it is malformed.
void from_json(const nlohmann::json& json, Progress& progress);

}  // namespace attest
