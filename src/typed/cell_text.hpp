// What one cell of a matrix file holds.
#pragma once

#include <optional>
#include <string>

#include "attest/numeric/rational.hpp"

namespace attest {

/// Any dash is a minus, and a comma is a decimal point.
std::optional<Rational> number_in_cell(std::string cell);

/// Whether it is plainly a name or a ruled line, and not a number that is mistyped or missing.
bool is_label_cell(std::string_view cell);

/// Whether the mark in it could as well separate thousands, as in 1,500.
bool may_group_thousands(std::string_view cell, char mark);

}  // namespace attest
