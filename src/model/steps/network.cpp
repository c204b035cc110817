#include "model/steps/network.hpp"

#include <fmt/format.h>

namespace attest {

std::string StepOrigin::str() const {
  return head ? fmt::format("layer {}, head {}", layer, *head) : fmt::format("layer {}", layer);
}

Network network_of(std::vector<Step> steps, Readout readout) {
  std::vector<Stage> stages = stages_of(steps);
  std::optional<std::vector<Block>> blocks = blocks_of(steps);
  return {std::move(steps), readout, std::move(stages), std::move(blocks)};
}

Integer Network::cells_per_input(std::size_t tokens) const {
  const Integer rows = Integer(tokens) + 1;
  Integer cells = rows * steps.back().origin.layer;
  for (const Step& each : steps) {
    if (const auto* head = std::get_if<step::Attend<AsWritten>>(&each.operation)) {
      cells += pow(rows, static_cast<unsigned>(head->keys.size() + 1));
    }
  }
  return cells;
}

}  // namespace attest
