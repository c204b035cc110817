#include "numeric/digits.hpp"

#include "numeric/rational_math.hpp"

namespace attest {

std::optional<std::string> proved_digits(const Enclosure& value, long digits) {
  for (const long tried : {digits, digits + 1}) {
    std::string text = to_decimal(value.lower(), tried);
    if (text == to_decimal(value.upper(), tried)) return text;
  }
  return {};
}

std::string describe_range(const Enclosure& value, long digits) {
  return "between " + to_decimal(value.lower(), digits, Direction::down) + " and " +
         to_decimal(value.upper(), digits, Direction::up);
}

std::string approximately(const Enclosure& value, long digits) {
  const std::optional<std::string> proved = proved_digits(value, digits);
  return proved ? *proved : describe_range(value, digits);
}

std::string describe(const Enclosure& value) {
  constexpr long kDigits = 6;
  if (value.is_point()) return value.lower().str();
  const std::optional<std::string> proved = proved_digits(value, kDigits);
  return proved ? "about " + *proved : describe_range(value, kDigits);
}

}  // namespace attest
