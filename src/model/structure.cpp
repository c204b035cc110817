#include "model/structure.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/program.hpp"

namespace attest {
namespace {

/// Whether the expressions read nothing but the row's own token and the counts.
bool reads_only_counts(const Vector& expressions) {
  const Program program(expressions);
  return std::all_of(program.variables().begin(), program.variables().end(), [](auto& variable) {
    return variable.source == Source::count ||
           (variable.source == Source::token && variable.index == 0);
  });
}

bool is_symmetric(const Task& task) {
  if (!task.positions.empty()) return false;
  if (const auto* exists = std::get_if<Exists>(&task.rule)) {
    return !Program(exists->conditions).reads(Source::position);
  }
  const auto* formula = std::get_if<Formula>(&task.rule);
  return formula != nullptr && reads_only_counts(formula->output) &&
         reads_only_counts({formula->when});
}

bool is_symmetric(const Promise& promise) {
  return promise.allowed.size() <= 1 && !promise.symmetric_graph && !promise.callback &&
         (!promise.condition || reads_only_counts({*promise.condition}));
}

}  // namespace

std::size_t mixed_width(const Layer& layer, std::size_t input_width) {
  if (const auto* recurrence = std::get_if<Recurrence>(&layer.mixer)) {
    return recurrence->initial.size();
  }
  const auto& attention = std::get<Attention>(layer.mixer);
  if (attention.residual || attention.heads.empty()) return input_width;
  return attention.heads[0].values.at(0).weights.size();
}

std::size_t output_width(const Layer& layer, std::size_t input_width) {
  return layer.mlp.empty() ? mixed_width(layer, input_width) : layer.mlp.size();
}

std::size_t output_width(const Model& model) {
  std::size_t width = model.embedding.table[0][0].size();
  for (const Layer& layer : model.layers) width = output_width(layer, width);
  return width;
}

std::vector<const Head*> heads_of(const Model& model) {
  std::vector<const Head*> heads;
  for (const Layer& layer : model.layers) {
    if (const auto* attention = std::get_if<Attention>(&layer.mixer)) {
      for (const Head& head : attention->heads) heads.push_back(&head);
    }
  }
  return heads;
}

bool is_visible(const Mask& mask, std::size_t row, std::size_t position) {
  if (mask.kind == Mask::Kind::all) return true;
  return position <= row && (mask.kind == Mask::Kind::causal || row - position < mask.width);
}

std::optional<std::string> why_order_matters(const Claim& claim) {
  if (claim.model.embedding.table.size() > 1) return "the embedding reads positions";
  for (const Layer& layer : claim.model.layers) {
    if (std::holds_alternative<Recurrence>(layer.mixer)) return "the model has a recurrence";
  }
  for (const Head* head : heads_of(claim.model)) {
    if (head->mask.kind != Mask::Kind::all) return "a head has a mask";
    if (!head->age_bias.empty()) return "a head has an age bias";
    if (head->kappa) return "the model has a graph head";
  }
  if (!is_symmetric(claim.task)) return "the task's form lets it depend on the order of tokens";
  if (!is_symmetric(claim.task.promise)) {
    return "the promise's form lets it depend on the order of tokens";
  }
  return {};
}

bool failures_persist(const Claim& claim) {
  const Task& task = claim.task;
  return std::holds_alternative<Automaton>(task.rule) && task.positions.empty() &&
         !has_promise(task) && std::ranges::none_of(heads_of(claim.model), [](const Head* head) {
           return head->mask.kind == Mask::Kind::all || head->kappa;
         });
}

bool is_asked(const Task& task, std::size_t position) {
  return task.positions.empty() ||
         std::find(task.positions.begin(), task.positions.end(), position) != task.positions.end();
}

bool filters_inputs(const Task& task) {
  return task.promise.condition || task.promise.callback ||
         std::holds_alternative<Table>(task.rule);
}

bool has_promise(const Task& task) {
  return filters_inputs(task) || task.promise.symmetric_graph || !task.promise.allowed.empty();
}

std::vector<Token> allowed_tokens(const Claim& claim, std::size_t position) {
  const auto& lists = claim.task.promise.allowed;
  if (lists.empty()) {
    std::vector<Token> all(claim.model.embedding.alphabet());
    std::iota(all.begin(), all.end(), 1);
    return all;
  }
  std::vector<Token> tokens = lists[lists.size() == 1 ? 0 : position - 1];
  std::sort(tokens.begin(), tokens.end());
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  return tokens;
}

Integer cells_per_input(const Model& model, std::size_t tokens) {
  const Integer rows = Integer(tokens) + 1;
  Integer cells = rows * model.layers.size();
  for (const Head* head : heads_of(model)) cells += pow(rows, static_cast<unsigned>(head->order()));
  return cells;
}

bool next_tuple(std::vector<std::size_t>& digits, std::size_t base) {
  for (std::size_t place = digits.size(); place-- > 0;) {
    if (++digits[place] < base) return true;
    digits[place] = 0;
  }
  return false;
}

bool can_run_on(const Claim& claim, std::size_t length) {
  const std::size_t needed = claim.task.length.value_or(length);
  return length > 0 && (length == needed || (length < needed && failures_persist(claim)));
}

bool has_callback(const Task& task) {
  return task.promise.callback || std::holds_alternative<Callback>(task.rule);
}

}  // namespace attest
