// The order in which steps run. It decides which of several faults is reported.
#pragma once

#include "model/steps/step.hpp"

namespace attest {

struct Reads {
  std::vector<Wire> in_own_row = {};
  /// These must be known in every row first.
  std::vector<Wire> in_any_row = {};
};

Reads reads_of(const Step& step);

/// Steps that run together on one row after another, with the blank last. The last stage leaves
/// the blank out: nothing reads its final output, so that can cause no fault.
struct Stage {
  std::vector<Wire> steps;
  /// No later stage reads these.
  std::vector<Wire> spent;
};

/// As few as the reads allow, without joining two layers.
std::vector<Stage> stages_of(const std::vector<Step>& steps);

}  // namespace attest
