#include "model/block_pass.hpp"

#include <array>

namespace attest {
namespace {

/// For a step that reads neither another row nor the token.
void compute_alone(ForwardPass& pass, Wire wire, Wires& wires) {
  wires[wire] = pass.compute(wire, std::array{Row{{}, 1, &wires}}, 0);
}

}  // namespace

Wires project(ForwardPass& pass, Wire head, const Values& input) {
  const StoredHead& stored = pass.model().get<step::Attend>(head);
  Wires wires(head);
  wires[stored.query] = pass.image(stored.query, input);
  for (const Wire key : stored.keys) wires[key] = pass.image(key, input);
  for (const Wire value : stored.values) wires[value] = pass.image(value, input);
  return wires;
}

Values combine(ForwardPass& pass, const Block& block, Values input, std::vector<Values> means) {
  Wires wires(block.output() + 1);
  wires[block.input] = std::move(input);
  for (std::size_t h = 0; h < block.heads.size(); ++h) wires[block.heads[h]] = std::move(means[h]);
  compute_alone(pass, block.mixer, wires);
  if (block.mlp) compute_alone(pass, *block.mlp, wires);
  return std::move(wires.back());
}

}  // namespace attest
