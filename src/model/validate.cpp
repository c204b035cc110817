#include <fmt/format.h>

#include <set>

#include "attest/numeric/errors.hpp"
#include "model/oracle.hpp"
#include "model/structure.hpp"
#include "numeric/program.hpp"

namespace attest {
namespace {

constexpr std::size_t kLargestOrder = 16;

void require(bool holds, std::string_view place, std::string_view problem) {
  if (!holds) throw InputError(fmt::format("{}: {}", place, problem));
}

void require_size(std::size_t actual, std::size_t needed, std::string_view place,
                  std::string_view things) {
  if (actual == needed) return;
  throw InputError(fmt::format("{} has {} {}; give it {}", place, actual, things, needed));
}

void require_constant(const Expr& expr, const std::string& place) {
  require(expr.node().is_constant, place, "a stored number reads a variable; make it a constant");
}

void require_constants(const Vector& vector, std::size_t width, const std::string& place) {
  require_size(vector.size(), width, place, "numbers");
  for (const Expr& entry : vector) require_constant(entry, place);
}

template <class Allowed>
void require_variables(const Vector& expressions, const std::string& place, std::string_view offer,
                       Allowed allowed) {
  const Program program(expressions);
  for (const Variable& variable : program.variables()) {
    require(allowed(variable), place,
            fmt::format("it reads a variable that does not exist there; use {}", offer));
  }
}

void validate_affine(const Affine& map, std::size_t rows, std::size_t columns,
                     const std::string& place) {
  require_size(map.weights.size(), rows, place, "rows");
  const std::string row_place = "a row of " + place;
  for (const Vector& row : map.weights) require_constants(row, columns, row_place);
  if (!map.bias.empty()) require_constants(map.bias, rows, "the bias of " + place);
}

void require_graph(const Claim& claim, const std::string& place) {
  const auto nodes = claim.task.length;
  require(nodes && *nodes < 32 && claim.model.embedding.alphabet() == std::size_t{1} << *nodes,
          place, "tokens are adjacency rows here, so the alphabet must have 2^N tokens");
}

void validate_head(const Claim& claim, const Head& head, std::size_t input_width,
                   std::size_t value_width, const std::string& place) {
  require(head.order() <= kLargestOrder, place, "its order is past the limit of 16; lower it");
  require_size(head.values.size(), head.keys.size(), place, "value maps");
  const std::size_t key_width = head.query.weights.size();
  validate_affine(head.query, key_width, input_width, "the query map of " + place);
  for (const Affine& key : head.keys) {
    validate_affine(key, key_width, input_width, "a key map of " + place);
  }
  for (const Affine& value : head.values) {
    validate_affine(value, value_width, input_width, "a value map of " + place);
  }
  require_constant(head.scale, "the scale of " + place);
  require(head.mask.kind != Mask::Kind::window || head.mask.width > 0 ||
              claim.model.embedding.blank.has_value(),
          place, "with a window of 0 and no blank a row attends to nothing; widen the window");
  require(head.age_bias.empty() || head.order() == 2, place,
          "only a head of order 2 can have an age bias; remove it");
  for (const auto& [age, bias] : head.age_bias) require_constant(bias, "the age bias of " + place);
  if (!head.kappa) return;
  require_graph(claim, place);
  require_variables(
      {*head.kappa}, "kappa of " + place, "the cell's score, and edges among its positions",
      [&](const Variable& v) {
        return v.source == Source::score ||
               (v.source == Source::edge && std::max(v.index, v.second_index) < head.order());
      });
}

void validate_layer(const Claim& claim, const Layer& layer, std::size_t input_width,
                    const std::string& place) {
  if (const auto* attention = std::get_if<Attention>(&layer.mixer)) {
    require(attention->residual || !attention->heads.empty(), place,
            "give it a head or a residual");
    for (std::size_t h = 0; h < attention->heads.size(); ++h) {
      const Head& head = attention->heads[h];
      const std::string head_place = fmt::format("{}, head {}", place, h + 1);
      require(!head.keys.empty() && !head.values.empty(), head_place,
              "give it at least one key map and one value map");
      validate_head(claim, head, input_width, mixed_width(layer, input_width), head_place);
    }
  } else {
    const auto& recurrence = std::get<Recurrence>(layer.mixer);
    const std::size_t width = recurrence.initial.size();
    require_constants(recurrence.initial, width, "the initial state of " + place);
    require_size(recurrence.steps.size(), claim.model.embedding.alphabet(), place, "steps");
    for (const Affine& step : recurrence.steps) {
      validate_affine(step, width, width, "a step of " + place);
    }
    if (!recurrence.blank.empty()) {
      require_constants(recurrence.blank, width, "the blank's state in " + place);
    }
  }
  const std::size_t width = mixed_width(layer, input_width);
  require_variables(
      layer.mlp, "the MLP of " + place, fmt::format("coordinates below {}", width),
      [&](const Variable& v) { return v.source == Source::stream && v.index < width; });
}

void validate_names(const std::vector<std::string>& names, std::size_t count,
                    const std::string& place) {
  if (names.empty()) return;
  require_size(names.size(), count, place, "entries");
  require(std::set(names.begin(), names.end()).size() == count, place, "make them all different");
}

/// Returns how many numbers the readout gives.
std::size_t validate_model(const Claim& claim) {
  const Model& model = claim.model;
  const auto& table = model.embedding.table;
  require(!table.empty() && !table[0].empty(), "the embedding", "give it at least one token");
  require(table.size() == 1 || (claim.task.length && table.size() >= *claim.task.length),
          "the embedding", "it has fewer positions than the task; give it one for each");
  std::size_t width = table[0][0].size();
  const std::string vector_place = "a vector of the embedding";
  for (const auto& at_position : table) {
    require_size(at_position.size(), table[0].size(), "a position of the embedding", "tokens");
    for (const Vector& vector : at_position) require_constants(vector, width, vector_place);
  }
  if (model.embedding.blank) require_constants(*model.embedding.blank, width, "the blank");
  for (std::size_t l = 0; l < model.layers.size(); ++l) {
    validate_layer(claim, model.layers[l], width, fmt::format("layer {}", l + 1));
    width = output_width(model.layers[l], width);
  }
  require(width > 0, "the model", "it outputs nothing; give its last layer an output");
  validate_names(model.token_names, model.embedding.alphabet(), "the list of token names");
  validate_names(model.class_names, width, "the list of class names");
  return model.readout == Readout::argmax ? 1 : width;
}

/// Tokens by position, and counts. `own` adds the row's token and position.
void require_input_variables(const Claim& claim, const Vector& expressions, bool own,
                             const std::string& place) {
  require_variables(expressions, place, "tokens at positions 1 to N, and counts of tokens",
                    [&](const Variable& v) {
                      if (v.source == Source::count) {
                        return v.index >= 1 && v.index <= claim.model.embedding.alphabet();
                      }
                      if (v.source != Source::token && v.source != Source::position) return false;
                      return v.index == 0 ? own : v.index <= claim.task.length.value_or(0);
                    });
}

void validate_automaton(const Automaton& automaton, const Model& model) {
  const std::string place = "the automaton";
  require(!automaton.next.empty(), place, "give it at least one state");
  require_size(automaton.outputs.size(), automaton.next.size(), place, "outputs");
  for (const auto& moves : automaton.next) {
    require_size(moves.size(), model.embedding.alphabet(), "a state of the automaton", "moves");
    for (const std::size_t state : moves) {
      require(state < automaton.next.size(), place, "a move leads to no state; count from 0");
    }
  }
  for (const Wanted& output : automaton.outputs) {
    if (output) require_readable(*output, model.readout, output_width(model));
  }
}

void validate_rule(const Claim& claim, std::size_t width) {
  const Task& task = claim.task;
  if (const auto* exists = std::get_if<Exists>(&task.rule)) {
    require(width == 1, "the task", "it wants one number a position; make the model output one");
    require(exists->arity < kLargestOrder, "the task", "its arity is past 15; lower it");
    require_variables(exists->conditions, "the task", "tokens and positions from 0 to the arity",
                      [&](const Variable& v) {
                        return (v.source == Source::token || v.source == Source::position) &&
                               v.index <= exists->arity;
                      });
  } else if (const auto* formula = std::get_if<Formula>(&task.rule)) {
    require_size(formula->output.size(), width, "the task's output", "numbers");
    require_input_variables(claim, formula->output, true, "the task");
    require_input_variables(claim, {formula->when}, true, "the task");
  } else if (const auto* automaton = std::get_if<Automaton>(&task.rule)) {
    validate_automaton(*automaton, claim.model);
  } else if (const auto* table = std::get_if<Table>(&task.rule)) {
    for (const auto& [input, wanted] : table->rows) {
      require_size(input.size(), *task.length, "an input of the task's table", "tokens");
      for (const Token token : input) {
        require(token >= 1 && token <= claim.model.embedding.alphabet(), "the task's table",
                "it holds a token outside the alphabet; tokens count from 1");
      }
    }
  }
}

void validate_promise(const Claim& claim) {
  const Promise& promise = claim.task.promise;
  const std::string place = "the promise";
  if (promise.allowed.size() > 1) {
    require_size(promise.allowed.size(), claim.task.length.value_or(1), place, "lists of tokens");
  }
  for (const auto& tokens : promise.allowed) {
    require(!tokens.empty(), place, "no input meets it; allow a token at every position");
    for (const Token token : tokens) {
      require(token >= 1 && token <= claim.model.embedding.alphabet(), place,
              "it allows a token outside the alphabet; tokens count from 1");
    }
  }
  if (promise.symmetric_graph) {
    require_graph(claim, place);
    require(promise.allowed.empty(), place, "give lists of tokens or a symmetric graph, not both");
  }
  if (promise.condition) require_input_variables(claim, {*promise.condition}, false, place);
}

}  // namespace

void validate(const Claim& claim) {
  const Task& task = claim.task;
  require(task.length.value_or(1) >= 1 && task.length.value_or(1) <= kLongestInput, "the task",
          "its length is out of range; give 1 to 10^15");
  require(task.length || std::holds_alternative<Automaton>(task.rule), "the task",
          "only an automaton can cover every length; give a length");
  for (const std::size_t position : task.positions) {
    require(position >= 1 && position <= task.length.value_or(0), "the task",
            "it names a position outside the input; give positions from 1 to N");
  }
  validate_rule(claim, validate_model(claim));
  validate_promise(claim);
}

}  // namespace attest
