// Ways to find w_y, whose product is 1 with each key of the subset y.
#pragma once

#include "constructions/sign_keys.hpp"

namespace attest {

struct QueryRule {
  /// The largest product of w_y with another key, in size. Nothing if there is no w_y.
  std::function<std::optional<Rational>(const Subset&)> leak;
  std::function<RationalVector(const Subset&)> query;
};

/// The shortest w_y. Making a rule and its `leak` call `poll`, but its `query` may outlive that.
QueryRule least_norm_rule(const SignKeys& keys, const Poll& poll = never_cancel);
/// A w_y with the least leak, by linear programming.
QueryRule least_leak_rule(const SignKeys& keys, const Poll& poll = never_cancel);

}  // namespace attest
