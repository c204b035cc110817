// What the Match constructions share: tokens as points on a circle, and the final threshold.
#pragma once

#include "constructions/parts.hpp"

namespace attest {

Parameter modulus_parameter(std::size_t by_default, std::size_t most);

/// The given c, or else M²·ln(6N).
Expr match_temperature(const Arguments& arguments);

/// Match2 or Match3, as the Coq specification has it.
CoqName match_in_coq(const Arguments& arguments, int order);

/// cos and sin of 2π·step/steps.
struct Angle {
  Angle(const Integer& step, std::size_t steps)
      : cos(cos_turns(Rational(step, steps))), sin(sin_turns(Rational(step, steps))) {}

  Expr cos;
  Expr sin;
};

/// ψ: 0 up to 1/6, and 1 from 1/3.
Expr match_threshold(const Expr& attention);

/// Whether the row's token and `arity` others sum to 0 modulo `modulus`.
Expr tokens_sum_to_zero(std::size_t arity, std::size_t modulus);

}  // namespace attest
