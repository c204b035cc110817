#include "run/job_size.hpp"

#include <fmt/format.h>

#include <cmath>

namespace attest {
namespace {

/// Cases are numbered in 64 bits, whatever limit the user sets.
constexpr double kMostSteps = 1e18;

}  // namespace

double log10_binomial(std::size_t total, std::size_t chosen) {
  chosen = std::min(chosen, total - chosen);
  double sum = 0;
  for (std::size_t k = 1; k <= chosen; ++k) {
    sum += std::log10(static_cast<double>(total - chosen + k) / static_cast<double>(k));
  }
  return sum;
}

double log10_of(const Integer& value) {
  long exponent = 0;
  const double significand = mpz_get_d_2exp(&exponent, value.backend().data());
  return std::log10(significand) + static_cast<double>(exponent) * std::log10(2);
}

std::string describe_size(double log10_size) {
  if (log10_size < 9) return fmt::format("{:.0f}", std::pow(10, log10_size));
  return fmt::format("about 10^{:.0f}", log10_size);
}

bool is_too_large(double log10_steps, const Options& options) {
  return !(log10_steps <= std::log10(std::min(options.max_steps, kMostSteps)));
}

std::string refusal(const std::string& work, const std::string& size, double log10_steps,
                    const std::string& instead, const Options& options) {
  const double power = std::ceil(log10_steps);
  const std::string size_of_job =
      fmt::format("{} would visit {}, about 10^{:.0f} steps", work, size, power);
  if (!(log10_steps <= std::log10(kMostSteps))) {
    return fmt::format("{}, which no limit allows. {}", size_of_job, instead);
  }
  return fmt::format("{}, past the limit of {:.3g}. {}, or allow it with --max-steps 1e{:.0f}",
                     size_of_job, options.max_steps, instead, power);
}

}  // namespace attest
