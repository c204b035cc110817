#include "model/validate.hpp"

#include <fmt/format.h>

#include <set>

#include "model/oracle.hpp"
#include "model/place.hpp"
#include "model/structure.hpp"
#include "numeric/program.hpp"

namespace attest {
namespace {

constexpr std::size_t kLargestOrder = 16;
constexpr const char* kNotConstant = "a stored number reads a variable; make it a constant";

void require_constants(const Vector& vector, std::size_t width, const Place& place) {
  place.require_size(vector.size(), width, "numbers");
  for (std::size_t d = 0; d < width; ++d) {
    if (!ExprNode::of(vector[d]).is_constant) place[d].fail(kNotConstant);
  }
}

template <class Allowed>
void require_variables(const Vector& expressions, const Place& place, std::string_view offer,
                       Allowed allowed) {
  const Program program(expressions);
  if (std::ranges::all_of(program.variables(), allowed)) return;
  place.fail(fmt::format("it reads a variable that does not exist there; use {}", offer));
}

void require_tokens(const Claim& claim, const std::vector<Token>& tokens, const Place& place) {
  const std::size_t alphabet = claim.model.embedding.alphabet();
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k] >= 1 && tokens[k] <= alphabet) continue;
    place[k].fail(fmt::format("the token is outside the alphabet; give 1 to {}", alphabet));
  }
}

void validate_affine(const Affine& map, std::size_t rows, std::size_t columns, const Place& place) {
  const Place weights = place / "weights";
  weights.require_size(map.weights.size(), rows, "rows");
  for (std::size_t i = 0; i < rows; ++i) require_constants(map.weights[i], columns, weights[i]);
  if (!map.bias.empty()) require_constants(map.bias, rows, place / "bias");
}

void validate_affines(const std::vector<Affine>& maps, std::size_t rows, std::size_t columns,
                      const Place& place) {
  for (std::size_t k = 0; k < maps.size(); ++k) validate_affine(maps[k], rows, columns, place[k]);
}

void require_graph(const Claim& claim, const Place& place) {
  const auto nodes = claim.task.length;
  place.require(
      nodes && *nodes < 32 && claim.model.embedding.alphabet() == std::size_t{1} << *nodes,
      "tokens are adjacency rows here, so the alphabet must have 2^N tokens");
}

void validate_head(const Claim& claim, const Head& head, std::size_t input_width,
                   std::size_t value_width, const Place& place) {
  (place / "keys").require(head.order() <= kLargestOrder, "the order is past 16; lower it");
  (place / "values").require_size(head.values.size(), head.keys.size(), "maps");
  const std::size_t key_width = head.query.weights.size();
  validate_affine(head.query, key_width, input_width, place / "query");
  validate_affines(head.keys, key_width, input_width, place / "keys");
  validate_affines(head.values, value_width, input_width, place / "values");
  (place / "scale").require(ExprNode::of(head.scale).is_constant, kNotConstant);
  place.require(head.mask.kind != Mask::Kind::window || head.mask.width > 0 ||
                    claim.model.embedding.blank.has_value(),
                "with a window of 0 and no blank a row attends to nothing; widen the window");
  place.require(head.mask.kind == Mask::Kind::window || head.mask.width == 0,
                "only a window has a width; use Mask::window");
  const Place ages = place / "age_bias";
  ages.require(head.age_bias.empty() || head.order() == 2,
               "only a head of order 2 can have an age bias; remove it");
  for (const auto& [age, bias] : head.age_bias)
    ages.require(ExprNode::of(bias).is_constant, kNotConstant);
  if (!head.kappa) return;
  require_graph(claim, place / "kappa");
  require_variables(
      {*head.kappa}, place / "kappa", "the cell's score, and edges among its positions",
      [&](const Variable& v) {
        return v.source == Source::score ||
               (v.source == Source::edge && std::max(v.index, v.second_index) < head.order());
      });
}

void validate_layer(const Claim& claim, const Layer& layer, std::size_t input_width,
                    const Place& place) {
  if (const auto* attention = std::get_if<Attention>(&layer.mixer)) {
    place.require(attention->residual || !attention->heads.empty(), "give it a head or a residual");
    for (std::size_t h = 0; h < attention->heads.size(); ++h) {
      const Head& head = attention->heads[h];
      const Place head_place = (place / "heads")[h];
      head_place.require(!head.keys.empty() && !head.values.empty(),
                         "give it at least one key map and one value map");
      validate_head(claim, head, input_width, mixed_width(layer, input_width), head_place);
    }
  } else {
    const auto& recurrence = std::get<Recurrence>(layer.mixer);
    const std::size_t width = recurrence.initial.size();
    require_constants(recurrence.initial, width, place / "initial");
    (place / "steps")
        .require_size(recurrence.steps.size(), claim.model.embedding.alphabet(), "maps");
    validate_affines(recurrence.steps, width, width, place / "steps");
    if (!recurrence.blank.empty()) {
      (place / "blank")
          .require(claim.model.embedding.blank.has_value(),
                   "the model has no blank; give it one, or remove this");
      require_constants(recurrence.blank, width, place / "blank");
    }
  }
  const std::size_t width = mixed_width(layer, input_width);
  require_variables(
      layer.mlp, place / "mlp", fmt::format("coordinates below {}", width),
      [&](const Variable& v) { return v.source == Source::stream && v.index < width; });
}

/// Names are typed in lists such as a,b:3.
void validate_names(const std::vector<std::string>& names, std::size_t count, const Place& place) {
  if (names.empty()) return;
  place.require_size(names.size(), count, "names");
  place.require(std::set(names.begin(), names.end()).size() == count, "make them all different");
  const auto separates = [](unsigned char letter) {
    return letter <= ' ' || letter == ',' || letter == ':';
  };
  for (std::size_t k = 0; k < count; ++k) {
    place[k].require(!names[k].empty() && std::ranges::none_of(names[k], separates),
                     "a name cannot be empty, or hold a comma, a colon or a space; respell it");
  }
}

/// Returns the width of its vectors.
std::size_t validate_embedding(const Claim& claim, const Place& place) {
  const auto& table = claim.model.embedding.table;
  const Place positions = place / "table";
  positions.require(!table.empty() && !table[0].empty(), "give it at least one token");
  positions.require(table.size() == 1 || (claim.task.length && table.size() >= *claim.task.length),
                    "it has fewer positions than the task; give it one for each");
  const std::size_t width = table[0][0].size();
  for (std::size_t p = 0; p < table.size(); ++p) {
    const Place tokens = positions[p];
    tokens.require_size(table[p].size(), table[0].size(), "tokens");
    for (std::size_t t = 0; t < table[p].size(); ++t) {
      require_constants(table[p][t], width, tokens[t]);
    }
  }
  if (const auto& blank = claim.model.embedding.blank) {
    require_constants(*blank, width, place / "blank");
  }
  return width;
}

void validate_model(const Claim& claim, const Place& place) {
  const Model& model = claim.model;
  std::size_t width = validate_embedding(claim, place / "embedding");
  for (std::size_t l = 0; l < model.layers.size(); ++l) {
    validate_layer(claim, model.layers[l], width, (place / "layers")[l]);
    width = output_width(model.layers[l], width);
  }
  place.require(width > 0, "it outputs nothing; give its last layer an output");
  validate_names(model.token_names, model.embedding.alphabet(), place / "token_names");
  validate_names(model.class_names, width, place / "class_names");
}

/// Tokens by position, and counts. `own` adds the row's token and position.
void require_input_variables(const Claim& claim, const Vector& expressions, bool own,
                             const Place& place) {
  require_variables(expressions, place, "tokens at positions 1 to N, and counts of tokens",
                    [&](const Variable& v) {
                      if (v.source == Source::count) {
                        return v.index >= 1 && v.index <= claim.model.embedding.alphabet();
                      }
                      if (v.source != Source::token && v.source != Source::position) return false;
                      return v.index == 0 ? own : v.index <= claim.task.length.value_or(0);
                    });
}

void validate_wanted(const Model& model, const std::vector<Wanted>& wanted, const Place& place) {
  const std::size_t width = output_width(model);
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    if (!wanted[k]) continue;
    if (auto problem = why_unreadable(*wanted[k], model.readout, width)) place[k].fail(*problem);
  }
}

void validate_automaton(const Automaton& automaton, const Model& model, const Place& place) {
  const std::size_t states = automaton.next.size();
  (place / "next").require(states > 0, "give it at least one state");
  (place / "outputs").require_size(automaton.outputs.size(), states, "entries");
  for (std::size_t state = 0; state < states; ++state) {
    const Place moves = (place / "next")[state];
    moves.require_size(automaton.next[state].size(), model.embedding.alphabet(), "moves");
    moves.require(std::ranges::max(automaton.next[state]) < states,
                  "a move leads to no state; count from 0");
  }
  validate_wanted(model, automaton.outputs, place / "outputs");
}

void validate_rule(const Claim& claim, const Place& place) {
  const Task& task = claim.task;
  const std::size_t width = claim.model.readout == Readout::argmax ? 1 : output_width(claim.model);
  if (const auto* exists = std::get_if<Exists>(&task.rule)) {
    const Place rule = place / "exists";
    rule.require(width == 1, "it wants one number a position; make the model output one");
    (rule / "arity").require(exists->arity < kLargestOrder, "it is past 15; lower it");
    require_variables(exists->conditions, rule / "conditions",
                      "tokens and positions from 0 to the arity", [&](const Variable& v) {
                        return (v.source == Source::token || v.source == Source::position) &&
                               v.index <= exists->arity;
                      });
  } else if (const auto* formula = std::get_if<Formula>(&task.rule)) {
    const Place rule = place / "formula";
    (rule / "output").require_size(formula->output.size(), width, "numbers");
    require_input_variables(claim, formula->output, true, rule / "output");
    require_input_variables(claim, {formula->when}, true, rule / "when");
  } else if (const auto* automaton = std::get_if<Automaton>(&task.rule)) {
    validate_automaton(*automaton, claim.model, place / "automaton");
  } else if (const auto* table = std::get_if<Table>(&task.rule)) {
    std::size_t index = 0;
    for (const auto& [input, wanted] : table->rows) {
      validate_table_row(claim, input, wanted, index++);
    }
  }
}

void validate_promise(const Claim& claim, const Place& place) {
  const Promise& promise = claim.task.promise;
  const Place lists = place / "allowed";
  if (promise.allowed.size() > 1) {
    lists.require_size(promise.allowed.size(), claim.task.length.value_or(1), "lists of tokens");
  }
  for (std::size_t k = 0; k < promise.allowed.size(); ++k) {
    lists[k].require(!promise.allowed[k].empty(), "no input meets it; allow at least one token");
    require_tokens(claim, promise.allowed[k], lists[k]);
  }
  if (promise.symmetric_graph) {
    require_graph(claim, place / "symmetric_graph");
    place.require(promise.allowed.empty(), "give lists of tokens or a symmetric graph, not both");
  }
  if (promise.condition) {
    require_input_variables(claim, {*promise.condition}, false, place / "condition");
  }
}

}  // namespace

void validate_table_row(const Claim& claim, const Input& input, const std::vector<Wanted>& wanted,
                        std::size_t index) {
  const Place row = (Place("task") / "table")[index];
  (row / "input").require_size(input.size(), claim.task.length.value(), "tokens");
  require_tokens(claim, input, row / "input");
  (row / "wanted").require_size(wanted.size(), input.size(), "entries");
  validate_wanted(claim.model, wanted, row / "wanted");
}

void validate(const Claim& claim) {
  const Task& task = claim.task;
  const Place place("task");
  const Place length = place / "length";
  length.require(task.length.value_or(1) >= 1 && task.length.value_or(1) <= kLongestInput,
                 "it is out of range; give 1 to 10^15");
  length.require(task.length || std::holds_alternative<Automaton>(task.rule),
                 "only an automaton can cover every length; give a number");
  for (const std::size_t position : task.positions) {
    (place / "positions")
        .require(position >= 1 && position <= task.length.value_or(0),
                 "it names a position outside the input; give positions from 1 to N");
  }
  validate_model(claim, Place("model"));
  validate_rule(claim, place);
  validate_promise(claim, place / "promise");
}

}  // namespace attest
