// Attention weights on one input, with the cells that the task wants outlined.
#pragma once

#include "attest/model/averaging.hpp"
#include "report/figure.hpp"

namespace attest {

inline constexpr std::size_t kMostHeatMapRows = 64;

/// Throws InputError if the input is too long to draw.
Input plottable_input(const Runs& input);

/// `run` must be traced, with one row for each token.
Figure heat_map(const std::string& title, const Claim& claim, const Input& input,
                const Evaluation& run);
Figure heat_map(const std::string& title, const AveragingInput& input,
                const AveragingEvaluation& run);

}  // namespace attest
