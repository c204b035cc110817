#pragma once

#include <span>
#include <string>

#include "attest/model/evaluate.hpp"
#include "numeric/enclosure_math.hpp"

namespace attest {

/// Wrong if either is; otherwise open if either is.
inline Outcome worse_of(Outcome a, Outcome b) {
  return a == Outcome::wrong || b == Outcome::right ? a : b;
}

/// Whether `output` is exactly `wanted`, which encloses one number.
template <class Number>
Outcome judge_number(const Number& output, const Number& wanted) {
  if (output.upper() < wanted.lower() || wanted.upper() < output.lower()) return Outcome::wrong;
  return output.is_point() && wanted.is_point() ? Outcome::right : Outcome::open;
}

/// Whether coordinate `winner` is strictly the largest.
template <class Number>
Outcome judge_argmax(std::span<const Number> output, std::size_t winner) {
  Outcome outcome = Outcome::right;
  for (std::size_t d = 0; d < output.size(); ++d) {
    if (d == winner || output[d].upper() < output[winner].lower()) continue;
    if (output[d].lower() >= output[winner].upper()) return Outcome::wrong;
    outcome = Outcome::open;
  }
  return outcome;
}

Outcome judge_output(Readout readout, const Values& output, const Wanted& wanted);

std::string token_name(const Model& model, Token token);
std::string describe_output(const Model& model, const Values& output);
std::string describe_wanted(const Model& model, const Output& wanted);
/// "off by about 2e-9", for a wrong output whose digits look like those wanted.
std::optional<std::string> describe_hidden_error(Readout readout, const Values& output,
                                                 const Output& wanted);

}  // namespace attest
