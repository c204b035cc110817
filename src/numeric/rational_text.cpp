// Rationals to and from decimal text. Boost's own reader takes a leading zero for octal.
#include <fmt/format.h>

#include <algorithm>

#include "attest/numeric/errors.hpp"
#include "numeric/rational_math.hpp"

namespace attest {
namespace {

constexpr long kLargestDecimalExponent = 10000;

Rational power_of_ten(long exponent) {
  const Rational power = pow(Integer(10), static_cast<unsigned>(std::labs(exponent)));
  return exponent >= 0 ? power : 1 / power;
}

/// Takes a leading sign off `text`.
int take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative ? -1 : 1;
}

std::optional<Integer> read_digits(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return {};
  Integer value;
  mpz_set_str(value.backend().data(), std::string(digits).c_str(), 10);
  return value;
}

std::optional<Rational> read_decimal(std::string_view text) {
  const int sign = take_sign(text);
  long exponent = 0;
  if (const auto marker = text.find_first_of("eE"); marker != std::string_view::npos) {
    std::string_view written = text.substr(marker + 1);
    const int exponent_sign = take_sign(written);
    const auto size = read_digits(written);
    if (!size || *size > kLargestDecimalExponent) return {};
    exponent = exponent_sign * size->convert_to<long>();
    text = text.substr(0, marker);
  }
  std::string digits(text);
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  const auto significand = read_digits(digits);
  if (!significand) return {};
  return Rational(*significand * sign) * power_of_ten(exponent);
}

/// ⌊log₁₀|value|⌋
long decimal_exponent(const Rational& value) {
  long exponent = binary_exponent(value) * 30103 / 100000;
  while (power_of_ten(exponent) > abs(value)) --exponent;
  while (power_of_ten(exponent + 1) <= abs(value)) ++exponent;
  return exponent;
}

std::string with_point_after(std::string digits, std::size_t whole) {
  digits.resize(std::max(whole, digits.find_last_not_of('0') + 1), '0');
  if (digits.size() > whole) digits.insert(whole, ".");
  return digits;
}

}  // namespace

std::optional<Rational> try_parse_rational(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return read_decimal(text);
  const auto top = read_decimal(text.substr(0, slash));
  const auto bottom = read_decimal(text.substr(slash + 1));
  if (!top || !bottom || *bottom == 0) return {};
  return *top / *bottom;
}

Rational parse_rational(std::string_view text) {
  if (auto value = try_parse_rational(text)) return *value;
  throw InputError(
      fmt::format("'{}' is not a number; write it like 3, 0.1, 1/10 or 1e-1 (exponents up to {})",
                  text, kLargestDecimalExponent));
}

std::string to_decimal(const Rational& value, long digits, Direction direction) {
  if (value == 0) return "0";
  const long last_place = decimal_exponent(value) - digits + 1;
  const std::string kept = abs(to_integer(value / power_of_ten(last_place), direction)).str();
  const long exponent = last_place + static_cast<long>(kept.size()) - 1;
  const std::string sign = value < 0 ? "-" : "";
  if (exponent < -5 || exponent >= std::max(digits, 7L)) {
    return fmt::format("{}{}e{}", sign, with_point_after(kept, 1), exponent);
  }
  if (exponent >= 0) return sign + with_point_after(kept, static_cast<std::size_t>(exponent) + 1);
  return sign + with_point_after(std::string(static_cast<std::size_t>(-exponent), '0') + kept, 1);
}

std::string Count::str() const {
  constexpr std::size_t kMostDigits = 40;
  if (exponent == 1 || base <= 1) return base.str();
  if (exponent <= 4 * kMostDigits) {  // past that, even a power of two is too long
    std::string decimal = pow(base, static_cast<unsigned>(exponent)).str();
    if (decimal.size() <= kMostDigits) return decimal;
  }
  return fmt::format("{}^{}", base.str(), exponent);
}

}  // namespace attest
