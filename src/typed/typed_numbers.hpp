// The numbers that a user types for a parameter or a flag. Each reader throws InputError, with
// `name` in its message.
#pragma once

#include <string>
#include <vector>

#include "attest/numeric/rational.hpp"

namespace attest {

/// "3,5,7..9" gives 3, 5, 7, 8 and 9. A piece that is not a range is kept as it is.
std::vector<std::string> expand_ranges(const std::string& name, const std::string& text);

std::size_t read_whole(const std::string& name, const std::string& value, std::size_t least,
                       std::size_t most);
Rational read_positive(const std::string& name, const std::string& value);
Rational read_not_negative(const std::string& name, const std::string& value);

}  // namespace attest
