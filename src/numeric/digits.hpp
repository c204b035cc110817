// Enclosures as text. Every digit that is printed is proved.
#pragma once

#include <optional>
#include <string>

#include "attest/numeric/enclosure.hpp"

namespace attest {

/// What every number inside rounds to, at `digits` significant digits or, on a tie, one more.
std::optional<std::string> proved_digits(const Enclosure& value, long digits);

/// "between 0.25 and 0.27", rounded outward.
std::string describe_range(const Enclosure& value, long digits);

/// The proved digits, or else the range.
std::string approximately(const Enclosure& value, long digits);

/// A point in full, and anything else to a few digits.
std::string describe(const Enclosure& value);

}  // namespace attest
