#pragma once

#include "questions.hpp"

namespace user {

inline void show_bound(const attest::BoundResult& b) {
  const attest::BoundResult result{b.name,        b.parameters, b.verdict, b.checked,
                                   b.instances,   b.failure,    b.limit,   b.inequality,
                                   b.assumptions, b.argument,   b.figures};
  show("bound", result.name, result.parameters, word(result.verdict), result.instances,
       result.figures);
  show("lacks", result.checked.empty(), result.failure.empty(), result.limit.empty(),
       result.inequality.empty(), result.assumptions.empty(), result.argument.empty());
}

inline void bounds() {
  using namespace attest;
  show("listed", std::ranges::count(bound_names(), "qsa-width"));
  show_bound(bound("qsa-width"));
  show_bound(bound("attention-window", {{"N", "4"}}, Options(), build("hybrid-lookup").subject));
}

inline void show_attack(const attest::Attack& a) {
  const attest::Attack attack{a.inputs, a.reason, a.error};
  show("attack", attack.reason.empty(), attack.error);
  for (const attest::HardInput& h : attack.inputs) {
    const attest::HardInput hard{h.tokens, h.data, h.subset, h.position, h.wanted};
    show("input", hard.tokens, hard.data, hard.subset, hard.position, hard.wanted);
  }
}

inline void attacks() {
  using namespace attest;
  const Rational tolerance(1, 4);
  const NumberTable column{{0}, {1}, {0}};
  show_attack(attack_embedding(column, 4, 2, tolerance));
  show_attack(attack_first_layer({{1, 3, 0}, {0, 1, -1}}, 1, 2, tolerance));
  show_attack(attack_first_layer({{1, 0}, {0, 1}}, 1, 1, tolerance, Options()));
  show_attack(attack_keys({{{1}, {2}, {3}}, 1, {}, tolerance}));
  show_attack(attack_keys(weak_unit(), Options()));
  show_attack(attack_memory({{0, 1}, {1, 0}}, 2, tolerance));
  const Automaton parity{{{0, 1}, {1, 0}}, {Output{0}, Output{1}}};
  show_attack(attack_states({{{0, 0}}, {}}, parity));
  show_attack(attack_states(parity, parity, Options()));
  show_attack(attack_window(2, 3, parity));
  show_attack(attack_window(3, 3, parity, Options()));
}

}  // namespace user
