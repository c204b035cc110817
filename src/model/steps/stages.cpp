#include "model/steps/stages.hpp"

#include <algorithm>

#include "support/contract.hpp"
#include "support/overloaded.hpp"

namespace attest {

Reads reads_of(const Step& step) {
  return std::visit(
      Overloaded{[](const step::Embed<AsWritten>&) { return Reads{}; },
                 [](const step::Linear<AsWritten>& linear) { return Reads{{linear.input}}; },
                 [](const step::Attend<AsWritten>& head) {
                   Reads reads{{head.query}, head.keys};
                   reads.in_any_row.insert(reads.in_any_row.end(), head.values.begin(),
                                           head.values.end());
                   return reads;
                 },
                 [](const step::Sum& sum) { return Reads{sum.terms}; },
                 [](const step::Recur<AsWritten>&) { return Reads{}; },
                 [](const step::Apply<AsWritten>& apply) { return Reads{{apply.input}}; }},
      step.operation);
}

std::vector<Stage> stages_of(const std::vector<Step>& steps) {
  std::vector<Stage> stages;
  std::vector<std::size_t> stage_of;
  std::vector<std::size_t> last_read_in;
  std::size_t first_of_layer = 0;
  for (Wire wire = 0; wire < steps.size(); ++wire) {
    if (wire > 0 && steps[wire].origin.layer != steps[wire - 1].origin.layer) {
      first_of_layer = stages.size();
    }
    const Reads reads = reads_of(steps[wire]);
    std::size_t stage = first_of_layer;
    for (const Wire read : reads.in_own_row) stage = std::max(stage, stage_of.at(read));
    for (const Wire read : reads.in_any_row) stage = std::max(stage, stage_of.at(read) + 1);
    for (const auto* list : {&reads.in_own_row, &reads.in_any_row}) {
      for (const Wire read : *list) last_read_in[read] = std::max(last_read_in[read], stage);
    }
    stages.resize(std::max(stages.size(), stage + 1));
    stages[stage].steps.push_back(wire);
    stage_of.push_back(stage);
    last_read_in.push_back(stage);
  }
  ensure(stage_of.back() + 1 == stages.size(), "a model's output is not in its last stage");
  for (Wire wire = 0; wire + 1 < steps.size(); ++wire)
    stages[last_read_in[wire]].spent.push_back(wire);
  return stages;
}

}  // namespace attest
