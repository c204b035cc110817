// Values as terms of the Coq specification. No text of a user's goes into them, only numbers.
#pragma once

#include <string>
#include <vector>

#include "attest/check/check.hpp"
#include "model/steps/network.hpp"

namespace attest {

std::string coq_list(const std::vector<std::string>& items);
/// A list of Z.
std::string coq_integers(const std::vector<std::size_t>& numbers);
/// These are read in Q_scope.
std::string coq_rational(const Rational& value);
/// It must suit Coq, as Facts says.
std::string coq_model(const Network& network);
/// The task must have a length. Callbacks become a table.
std::string coq_task(const Claim& claim);
std::string coq_keys(const AveragingUnit& unit);
std::string coq_queries(const AveragingUnit& unit);

}  // namespace attest
