// From the parameters keys=, m= and seed= to a set of keys and its leak.
#pragma once

#include "attest/numeric/errors.hpp"
#include "constructions/query_rules.hpp"

namespace attest {

std::vector<Parameter> key_parameters();

/// The subsets that the keys must serve: those listed, or else all of one size.
struct KeyDemand {
  std::size_t subset_size = 0;
  std::vector<Subset> listed = {};
};

/// Some subset's keys are linearly dependent, so it has no query.
class DependentKeys : public InputError {
 public:
  using InputError::InputError;
};

struct ChosenKeys {
  SignKeys keys;
  QueryRule rule;
  Rational leak;
  std::string skipped = {};

  /// Adds what a result must say of these keys.
  [[nodiscard]] NamedValues facts(NamedValues others = {}) const;
};

bool names_key_file(const NamedValues& parameters);

struct KeyFile {
  SignKeys keys;
  /// Its titles, headers and row names.
  std::string skipped;
};

/// The keys from the file that keys= names, if it names one.
std::optional<KeyFile> keys_from_file(const Arguments& arguments);

/// 8, 16, 32, … for random keys, and 2^k − 1 for Hadamard's, within the limits on size.
std::vector<std::size_t> widths_to_try(const Arguments& arguments, std::size_t length);

/// Without m, random keys take the first of 8, 16, 32, … at which the leak is at most 1/2.
ChosenKeys choose_keys(const Arguments& arguments, std::size_t length,
                       const std::optional<KeyFile>& from_file, const KeyDemand& demand,
                       QueryRule (*rule_for)(const SignKeys&) = least_norm_rule);

}  // namespace attest
