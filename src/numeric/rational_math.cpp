#include "numeric/rational_math.hpp"

#include <algorithm>

namespace attest {

Integer to_integer(const Rational& value, Direction direction) {
  const auto* fraction = value.backend().data();
  Integer quotient;
  Integer remainder;
  mpz_fdiv_qr(quotient.backend().data(), remainder.backend().data(), mpq_numref(fraction),
              mpq_denref(fraction));
  if (remainder == 0 || direction == Direction::down) return quotient;
  if (direction == Direction::up) return quotient + 1;
  remainder <<= 1;
  const int past_half = mpz_cmp(remainder.backend().data(), mpq_denref(fraction));
  const bool odd = mpz_tstbit(quotient.backend().data(), 0) != 0;
  return past_half > 0 || (past_half == 0 && odd) ? quotient + 1 : quotient;
}

Rational times_power_of_two(const Rational& value, long exponent) {
  Rational result;
  const auto scale = exponent >= 0 ? mpq_mul_2exp : mpq_div_2exp;
  scale(result.backend().data(), value.backend().data(),
        static_cast<mp_bitcnt_t>(std::labs(exponent)));
  return result;
}

Rational to_multiple(const Rational& value, long exponent, Direction direction) {
  // Most numbers that are stored were stored before, and are multiples already.
  const auto* bottom = mpq_denref(value.backend().data());
  if (mpz_popcount(bottom) == 1 && static_cast<long>(mpz_scan1(bottom, 0)) <= -exponent)
    return value;
  return times_power_of_two(to_integer(times_power_of_two(value, -exponent), direction), exponent);
}

long binary_exponent(const Rational& value) {
  const auto* fraction = value.backend().data();
  const long estimate = static_cast<long>(mpz_sizeinbase(mpq_numref(fraction), 2)) -
                        static_cast<long>(mpz_sizeinbase(mpq_denref(fraction), 2));
  if (mpz_popcount(mpq_denref(fraction)) == 1) return estimate;
  return abs(value) >= times_power_of_two(1, estimate) ? estimate : estimate - 1;
}

long integer_bits_of(const Rational& value) {
  return value == 0 ? 0 : std::max(0L, binary_exponent(value) + 1);
}

Integer binomial(std::size_t total, std::size_t chosen) {
  Integer result;
  mpz_bin_uiui(result.backend().data(), total, chosen);
  return result;
}

bool is_integer(const Rational& value) {
  return mpz_cmp_ui(mpq_denref(value.backend().data()), 1) == 0;
}

}  // namespace attest
