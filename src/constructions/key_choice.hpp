// From the parameters keys=, m= and seed= to a set of keys and its leak.
#pragma once

#include "constructions/sign_keys.hpp"

namespace attest {

std::vector<Parameter> key_parameters();

/// The subsets that the keys must serve: those listed, or else all of one size.
struct KeyDemand {
  std::size_t subset_size = 0;
  std::vector<Subset> listed = {};
};

/// The leak of one subset's query, or nothing if it has no query.
using LeakOf = std::function<std::optional<Rational>(const SignKeys&, const Subset&)>;

struct ChosenKeys {
  SignKeys keys;
  Rational leak;
};

/// The keys from the file that keys= names, if it names one.
std::optional<SignKeys> keys_from_file(const Arguments& arguments);

/// Without m, random keys take the first of 8, 16, 32, … at which the leak is at most 1/2.
ChosenKeys choose_keys(const Arguments& arguments, std::size_t length,
                       const std::optional<SignKeys>& from_file, const KeyDemand& demand,
                       const LeakOf& leak_of = &SignKeys::least_norm_leak);

}  // namespace attest
