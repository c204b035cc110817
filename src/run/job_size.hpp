// Estimates, for choosing a method and refusing a job. They decide no verdict.
#pragma once

#include <string>

#include "attest/check/check.hpp"

namespace attest {

double log10_binomial(std::size_t total, std::size_t chosen);
double log10_of(const Integer& value);

/// "462" or "about 10^61", for the number with this logarithm.
std::string describe_size(double log10_size);

bool is_too_large(double log10_steps, const Options& options);

/// Says how large the work is, what to do `instead`, and what limit would allow it, if any.
std::string refusal(const std::string& work, const std::string& size, double log10_steps,
                    const std::string& instead, const Options& options);

}  // namespace attest
