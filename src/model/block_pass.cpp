#include "model/block_pass.hpp"

#include <array>

namespace attest {
namespace {

/// For a step that reads neither another row nor the token.
void compute_alone(ForwardPass& pass, Wire wire, Wires& wires) {
  wires[wire] = pass.compute(wire, std::array{Row{{}, 1, &wires}}, 0);
}

}  // namespace

Wires project(ForwardPass& pass, Wire head, Values input) {
  const StoredHead& stored = pass.model().get<step::Attend>(head);
  Wires wires(head);
  wires[pass.model().get<step::Linear>(stored.query).input] = std::move(input);
  compute_alone(pass, stored.query, wires);
  for (const Wire key : stored.keys) compute_alone(pass, key, wires);
  for (const Wire value : stored.values) compute_alone(pass, value, wires);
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
