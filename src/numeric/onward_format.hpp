#pragma once

#include "attest/numeric/format.hpp"

namespace attest {

/// Every fixed-point format with at least this many fraction bits, at once.
Format onward_format(long fraction_bits);

}  // namespace attest
