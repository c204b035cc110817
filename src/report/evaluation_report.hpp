// Runs one input, and writes what happened.
#pragma once

#include "attest/constructions/construction.hpp"
#include "report/figure.hpp"
#include "typed/input_text.hpp"

namespace attest {

struct EvaluationReport {
  std::string text;
  std::string json;
  /// Whether a comparison of a claim's output was left open.
  bool is_open = false;
  /// The attention, if `draws`.
  std::optional<Figure> figure = {};
};

/// The first takes a Claim, and the second an AveragingUnit.
EvaluationReport report_evaluation(const Construction& construction, const Format& format,
                                   const TypedRuns& typed, bool draws, const Options& options);
EvaluationReport report_evaluation(const Construction& construction, const Format& format,
                                   const AveragingInput& input, bool draws);

}  // namespace attest
