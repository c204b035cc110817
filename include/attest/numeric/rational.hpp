#pragma once

#include <boost/multiprecision/gmp.hpp>
#include <cstddef>
#include <string>
#include <string_view>

namespace attest {

using Integer =
    boost::multiprecision::number<boost::multiprecision::gmp_int, boost::multiprecision::et_off>;
using Rational = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

/// Reads "0.1", "1/10" or "1e-1" exactly, always in decimal. Throws InputError on anything else.
Rational parse_rational(std::string_view text);

/// A number of inputs, kept as a power because it can have millions of digits. Equal numbers
/// may have different bases.
struct Count {
  Integer base;
  std::size_t exponent = 1;

  /// In decimal up to 40 digits, and as "61^1000000" past that.
  [[nodiscard]] std::string str() const;
};

}  // namespace attest
