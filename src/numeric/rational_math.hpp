#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "attest/numeric/rational.hpp"

namespace attest {

enum class Direction { down, nearest_even, up };

Integer to_integer(const Rational& value, Direction direction);

/// The multiple of 2^exponent that lies in `direction` from `value`.
Rational to_multiple(const Rational& value, long exponent, Direction direction);

/// value · 2^exponent
Rational times_power_of_two(const Rational& value, long exponent);

/// ⌊log₂|value|⌋, for a value other than zero.
long binary_exponent(const Rational& value);

/// The least I ≥ 0 with |value| < 2^I.
long integer_bits_of(const Rational& value);

Integer binomial(std::size_t total, std::size_t chosen);

bool is_integer(const Rational& value);

std::optional<Rational> try_parse_rational(std::string_view text);

/// At most `digits` significant digits, with an exponent if the value is very large or small.
std::string to_decimal(const Rational& value, long digits,
                       Direction direction = Direction::nearest_even);

}  // namespace attest
