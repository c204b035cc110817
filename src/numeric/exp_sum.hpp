#pragma once

#include <map>

#include "attest/numeric/rational.hpp"

namespace attest {

/// Σ a·e^r over rational a and r, whose sign is always decided.
class ExpSum {
 public:
  void add(const Rational& coefficient, const Rational& exponent);

  /// −1, 0 or 1.
  [[nodiscard]] int sign() const;

 private:
  std::map<Rational, Rational> coefficients_;  // by exponent; none is zero
};

}  // namespace attest
