#include "typed/typed_numbers.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "model/structure.hpp"
#include "numeric/rational_math.hpp"
#include "support/spelling.hpp"

namespace attest {
namespace {

constexpr std::size_t kLongestRange = 100'000;

Rational read_number(const std::string& name, const std::string& value) {
  if (auto number = try_parse_rational(value)) return *number;
  const bool is_sweep =
      value.find(',') != std::string::npos || value.find("..") != std::string::npos;
  throw InputError(fmt::format("{}={} is not a number; {}", name, value,
                               is_sweep ? "give one value, or use `attest table` for several"
                                        : "write it like 3, 0.1, 1/10 or 1e-1"));
}

[[noreturn]] void ask_for_positive(const std::string& name, const std::string& value) {
  throw InputError(
      fmt::format("{}={} is out of range; give a positive number, such as 1/10", name, value));
}

}  // namespace

std::size_t read_whole(const std::string& name, const std::string& value, std::size_t least,
                       std::size_t most) {
  const Rational number = read_number(name, value);
  if (!is_integer(number) || number < least || number > most) {
    throw InputError(fmt::format("{}={} is out of range; give a whole number from {} to {}", name,
                                 value, least, most));
  }
  return numerator(number).convert_to<std::size_t>();
}

std::vector<std::string> expand_ranges(const std::string& name, const std::string& text) {
  std::vector<std::string> values;
  for (const std::string& piece : split_trimmed(text, ",")) {
    const std::size_t dots = piece.find("..");
    if (dots == std::string::npos) {
      values.push_back(piece);
      continue;
    }
    const std::size_t first = read_whole(name, piece.substr(0, dots), 0, kLongestInput);
    const std::size_t last = read_whole(name, piece.substr(dots + 2), 0, kLongestInput);
    if (last < first) {
      throw InputError(
          fmt::format("the range {}={} is empty; write {}..{}", name, piece, last, first));
    }
    if (values.size() + (last - first) >= kLongestRange) {
      throw InputError(fmt::format("{}={} is past the limit of {} values; shorten it", name, text,
                                   kLongestRange));
    }
    for (std::size_t value = first; value <= last; ++value) values.push_back(std::to_string(value));
  }
  return values;
}

Rational read_positive(const std::string& name, const std::string& value) {
  Rational number = read_number(name, value);
  if (number <= 0) ask_for_positive(name, value);
  return number;
}

Rational read_not_negative(const std::string& name, const std::string& value) {
  Rational number = read_number(name, value);
  if (number < 0) ask_for_positive(name, value);
  return number;
}

}  // namespace attest
