// Lower bounds, attacks and errata for programs.
#pragma once

#include "lower_bounds/bound_recipe.hpp"
#include "lower_bounds/comparison.hpp"
#include "lower_bounds/errata.hpp"

namespace attest {

std::string bound_list_json();
std::string report_json(const BoundResult& result);
std::string report_json(const NamedAttack& result);
std::string errata_json(const std::vector<ErratumResult>& results);
std::string comparison_json(const std::vector<BoundPair>& rows);

}  // namespace attest
