// How the numbers of a run are computed and rounded.
#pragma once

#include <variant>

#include "attest/numeric/format.hpp"

namespace attest {

/// Stored numbers are rounded to the format, and all between two stores is exact.
struct StoredArithmetic {
  Format format;
};

/// Encloses StoredArithmetic in every fixed-point format with at least this many fraction bits, and
/// unrounded. What it calls right or wrong is so in all of them at once.
struct OutwardArithmetic {
  long fraction_bits;
};

using Arithmetic = std::variant<StoredArithmetic, OutwardArithmetic>;

/// The format that a result names. For an outward run it is the coarsest.
Format format_of(const Arithmetic& arithmetic);

/// Whether more working bits narrow its enclosures. If not, what is open stays open.
bool gains_by_refining(const Arithmetic& arithmetic);

}  // namespace attest
