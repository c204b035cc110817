// By Lindemann–Weierstrass, e^r for distinct rational r are linearly independent over the
// rationals. So a sum with any term left after grouping is not zero, and refining must end.
#include "numeric/exp_sum.hpp"

#include "numeric/interval.hpp"

namespace attest {

void ExpSum::add(const Rational& coefficient, const Rational& exponent) {
  if ((coefficients_[exponent] += coefficient) == 0) coefficients_.erase(exponent);
}

int ExpSum::sign() const {
  if (coefficients_.empty()) return 0;
  // Dividing by the largest surviving term keeps the sum in range, however far apart the terms.
  const Rational& top = coefficients_.rbegin()->first;
  for (long bits = 64;; bits *= 2) {
    Interval sum(Rational(0), bits);
    for (const auto& [exponent, coefficient] : coefficients_) {
      sum = sum + Interval(coefficient, bits) * Interval(exponent - top, bits).exp();
    }
    if (const auto sign = sum.sign()) return *sign;
  }
}

}  // namespace attest
