#pragma once

#include "show.hpp"

namespace user {

inline const char* word(attest::Mask::Kind kind) {
  switch (kind) {
    case attest::Mask::Kind::all:
      return "all";
    case attest::Mask::Kind::causal:
      return "causal";
    case attest::Mask::Kind::window:
      return "window";
  }
  return "new";
}

inline const char* word(attest::Readout readout) {
  switch (readout) {
    case attest::Readout::value:
      return "value";
    case attest::Readout::argmax:
      return "argmax";
  }
  return "new";
}

inline void show_shape(const attest::Shape& shape) {
  show("shape", shape.depth, shape.heads, shape.order, shape.key_width, shape.value_width,
       shape.stream_width, shape.residual);
}

inline void show_model(const attest::Model& model) {
  using namespace attest;
  show("model", model.embedding.alphabet(), word(model.readout), model.token_names,
       model.class_names);
  show_shape(shape_of(model));
  const auto show_heads = [](const Attention& attention) {
    for (const Head& head : attention.heads) {
      show("head", head.order(), word(head.mask.kind), head.mask.width);
    }
  };
  const auto show_steps = [](const Recurrence& each) { show("recurrence", each.steps.size()); };
  for (const Layer& layer : model.layers) {
    std::visit(Overloaded{show_heads, show_steps}, layer.mixer);
  }
}

inline void show_claim(const attest::Claim& claim) {
  using namespace attest;
  validate(claim);
  std::visit(Overloaded{[](const Exists& rule) { show("exists", rule.arity); },
                        [](const Formula& rule) { show("formula", rule.output.size()); },
                        [](const Table& rule) { show("table", rule.rows.size()); },
                        [](const Automaton& rule) { show("automaton", rule.next, rule.outputs); },
                        [](const Callback& rule) { show("callback", rule(Input(2, 1))); }},
             claim.task.rule);
  const CheckResult result = check(claim, Format::fixed(4), {.count = true});
  show("gives", name_of(result.verdict), result.inputs, result.failures, result.bits());
}

/// Every member is given, in order.
inline std::vector<attest::Claim> by_position() {
  using namespace attest;
  const Affine map{Matrix{{1}}, Vector{Rational(1, 2)}};
  const Head head{map, {map}, {map}, 2, Mask{Mask::Kind::window, 2}, {{1, 3}}, cell_score()};
  const Recurrence sum{{map, map, map, map}, {0}, {1}};
  const Embedding embedding{{{{0}, {1}, {2}, {3}}}, Vector{0}};
  const Layer last{Attention{{head}, true}, {coordinate(0) > 2}};
  const Model model{embedding, {{sum}, last}, Readout::value, {"a", "b", "c", "d"}, {"large"}};
  const Promise promise{
      {{1, 2, 4}}, false, count_of(1) < 2, [](const Input& x) { return x[0] < 4; }};
  const Wanted yes = Output{1};
  return {{model, Task{2, Exists{1, {token_at(1) > token_at(0)}}, {2}, promise}},
          {model, {2, Formula{{1}, position_at(0) == 2}}},
          {model, {2, Table{{{Input{1, 2}, {Wanted(), yes}}}}}},
          {model, {2, Automaton{{{0, 0, 0, 0}}, {yes}}}},
          {model, {2, Callback([=](const Input& x) { return std::vector(x.size(), yes); })}}};
}

inline std::vector<attest::Claim> by_designator() {
  using namespace attest;
  const Affine map{.weights = {{1}}, .bias = {0}};
  const Head head{.query = map,
                  .keys = {map, map},
                  .values = {map, map},
                  .scale = ln(2),
                  .mask = {.kind = Mask::Kind::causal, .width = 0},
                  .age_bias = {},
                  .kappa = cell_score() * edge(0, 1)};
  const Recurrence keep{.steps = {map, map, map, map}, .initial = {1}, .blank = {0}};
  const Layer last{.mixer = Attention{.heads = {head}, .residual = false},
                   .mlp = {coordinate(0), Rational(1, 2)}};
  const Embedding rows = Embedding::of_tokens_and_positions(
      4, 2, [](Token token, std::size_t position) { return Vector{token + position}; });
  const Model model{.embedding = {.table = rows.table, .blank = Vector{0}},
                    .layers = {{.mixer = keep}, last},
                    .readout = Readout::argmax,
                    .token_names = {},
                    .class_names = {"high", "low"}};
  const Promise graphs{.allowed = {}, .symmetric_graph = true, .condition = {}, .callback = {}};
  const auto claim = [&](const decltype(Task::rule)& rule) {
    return Claim{.model = model,
                 .task = {.length = 2, .rule = rule, .positions = {1, 2}, .promise = graphs}};
  };
  return {claim(Formula{.output = {1}, .when = token_at(0) > 1}),
          claim(Exists{.arity = 0, .conditions = {1}}),
          claim(Table{.rows = {{{1, 1}, {Output{2}, Output{2}}}}}),
          claim(Automaton{.next = {{0, 0, 0, 0}}, .outputs = {Output{2}}})};
}

inline void aggregates() {
  using namespace attest;
  for (const std::vector<Claim>& claims : {by_position(), by_designator()}) {
    show_model(claims[0].model);
    for (const Claim& claim : claims) show_claim(claim);
  }
  const Affine same{{{1}}};
  const Recurrence keep{{same, same}, {1}};
  for (const Mask& mask : {Mask(), Mask::causal(), Mask::window(3)}) {
    show_model(merge(keep, keep, {same, {same}, {same}, 1, mask}));
  }
  show_shape({1, 2, 3, 4, 5, 6, true});
  show_shape({.depth = 1,
              .heads = 2,
              .order = 3,
              .key_width = 4,
              .value_width = 5,
              .stream_width = 6,
              .residual = true});
  const Runs runs{{2, 3}, {.token = 1, .count = 2}};
  show("runs", spell_out(runs), length_of(runs), as_runs({1, 1, 2}), runs[0] == TokenRun{2, 3});
}

/// Is there a token 2? It needs a temperature that grows with the length.
inline attest::Claim search(std::size_t length, const attest::Rational& c) {
  using namespace attest;
  const Affine same{{{1}}};
  const Head head{{{{0}}, {c}}, {same}, {same}};
  return {{Embedding::of_tokens(2, [](Token token) { return Vector{token - 1}; }),
           {{Attention{{head}}, {coordinate(0) >= Rational(1, 2)}}}},
          {length, Exists{1, {token_at(1) == 2}}}};
}

inline attest::AveragingUnit weak_unit() {
  using namespace attest;
  const auto query = [](const Subset& subset) {
    std::vector<Rational> made(3);
    for (const std::size_t position : subset) made[position - 1] = 2;
    return made;
  };
  const AveragingUnit unit{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 2, query, Rational(1, 10)};
  return {.keys = unit.keys,
          .subset_size = unit.subset_size,
          .query = unit.query,
          .tolerance = unit.tolerance};
}

}  // namespace user
