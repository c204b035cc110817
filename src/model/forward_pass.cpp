#include "model/forward_pass.hpp"

#include <bit>

#include "model/structure.hpp"

namespace attest {
namespace {

std::vector<std::size_t> visible_slots(const Mask& mask, const std::vector<Slot>& slots,
                                       const Slot& row) {
  std::vector<std::size_t> visible;
  for (std::size_t j = 0; j < slots.size(); ++j) {
    const bool sees_token = row.token == kBlank ? mask.kind == Mask::Kind::all
                                                : is_visible(mask, row.position, slots[j].position);
    if (slots[j].token == kBlank || sees_token) visible.push_back(j);
  }
  return visible;
}

Enclosure age_bias(const StoredHead& head, const Slot& row, const Slot& key) {
  if (row.token == kBlank || key.token == kBlank) return {};
  const auto found =
      head.age_bias.find(static_cast<long>(row.position) - static_cast<long>(key.position));
  return found == head.age_bias.end() ? Enclosure() : found->second;
}

CellTrace trace_cell(const Cell& cell, const std::vector<const Slot*>& members) {
  CellTrace trace{{}, {}, numerator(cell.count), cell.score, {}, cell.value};
  for (auto key = members.begin() + 1; key != members.end(); ++key) {
    trace.positions.push_back((*key)->position);
    trace.tokens.push_back((*key)->token);
  }
  return trace;
}

void trace_weights(const std::vector<Cell>& cells, HeadTrace& trace) {
  constexpr long kTraceBits = 128;
  const Values shares = softmax_shares(cells, kTraceBits);
  for (std::size_t j = 0; j < cells.size(); ++j) trace.cells[j].weight = shares[j];
  trace.mean = softmax_mean(cells, kTraceBits);
}

}  // namespace

Projection project(const StoredHead& head, const Values& stream) {
  Projection projection{head.query.image(stream), {}, {}};
  for (const StoredAffine& key : head.keys) projection.keys.push_back(key.image(stream));
  for (const StoredAffine& value : head.values) projection.values.push_back(value.image(stream));
  return projection;
}

Projections::Projections(const StoredHead& head, const std::vector<Slot>& slots) {
  projections_.reserve(slots.size());
  for (const Slot& slot : slots) projections_.push_back(project(head, slot.stream));
}

std::vector<const Projection*> Projections::each() const {
  std::vector<const Projection*> pointers;
  pointers.reserve(projections_.size());
  for (const Projection& projection : projections_) pointers.push_back(&projection);
  return pointers;
}

Cell plain_cell(const StoredHead& head, const Projection& row,
                const std::vector<const Projection*>& keys) {
  Cell cell{{}, keys[0]->values[0]};
  for (std::size_t d = 0; d < row.query.size(); ++d) {
    Enclosure product = row.query[d] * keys[0]->keys[0][d];
    for (std::size_t t = 1; t < keys.size(); ++t) product = product * keys[t]->keys[t][d];
    cell.score = cell.score + product;
  }
  cell.score = cell.score * head.scale;
  for (std::size_t t = 1; t < keys.size(); ++t) {
    for (std::size_t d = 0; d < cell.value.size(); ++d) {
      cell.value[d] = cell.value[d] * keys[t]->values[t][d];
    }
  }
  return cell;
}

ForwardPass::ForwardPass(std::shared_ptr<const StoredModel> model)
    : model_(std::move(model)), store_(model_->store) {
  for (const StoredLayer& layer : model_->layers) {
    mlps_.push_back(layer.mlp);
    kappas_.emplace_back();
    for (const StoredHead& head : layer.heads) kappas_.back().push_back(head.kappa);
  }
}

std::vector<Values> ForwardPass::run(const Runs& input, const TraceSink& sink) {
  store_ = model_->store;
  std::vector<Slot> slots;
  std::size_t position = 1;
  for (const auto& [token, count] : input) {
    slots.push_back({token, position, count, model_->embed(token, position)});
    position += count;
  }
  if (model_->blank) slots.push_back({kBlank, 0, 1, *model_->blank});
  for (std::size_t layer = 0; layer < model_->layers.size(); ++layer) {
    std::vector<Values> outputs = run_layer(layer, slots, sink);
    for (std::size_t i = 0; i < outputs.size(); ++i) slots[i].stream = std::move(outputs[i]);
  }
  std::vector<Values> outputs;
  for (std::size_t i = 0; i < input.size(); ++i) outputs.push_back(std::move(slots[i].stream));
  return outputs;
}

std::vector<Values> ForwardPass::run_layer(std::size_t layer, const std::vector<Slot>& slots,
                                           const TraceSink& sink) {
  const StoredLayer& stored = model_->layers[layer];
  std::vector<Projections> projections;
  for (const StoredHead& head : stored.heads) projections.emplace_back(head, slots);
  Values state = stored.recurrence ? stored.recurrence->initial : Values();
  std::vector<Values> outputs;
  for (std::size_t row = 0; row < slots.size(); ++row) {
    const Slot& slot = slots[row];
    // Nothing reads the blank's final output, so it is not computed, and can cause no fault.
    if (slot.token == kBlank && layer + 1 == model_->layers.size()) break;
    try {
      if (stored.recurrence) {
        state = advance(layer, state, slot.token);
        outputs.push_back(apply_mlp(layer, state));
        continue;
      }
      std::vector<HeadTrace>* traces = sink && slot.token != kBlank ? sink(row) : nullptr;
      std::vector<Values> head_outputs;
      for (std::size_t head = 0; head < stored.heads.size(); ++head) {
        HeadTrace trace{layer + 1, head + 1, {}, {}, {}};
        head_outputs.push_back(attend(layer, head, slots, projections[head].each(), row,
                                      traces != nullptr ? &trace : nullptr));
        if (traces != nullptr) traces->push_back(std::move(trace));
      }
      outputs.push_back(combine(layer, slot.stream, head_outputs));
    } catch (Faulted& faulted) {
      faulted.fault.position = slot.position;
      throw;
    }
  }
  return outputs;
}

Values ForwardPass::attend(std::size_t layer, std::size_t head, const std::vector<Slot>& slots,
                           const std::vector<const Projection*>& projections, std::size_t row,
                           HeadTrace* trace) {
  const StoredHead& stored = model_->layers[layer].heads[head];
  const std::vector<std::size_t> visible = visible_slots(stored.mask, slots, slots[row]);
  std::vector<Cell> cells;
  std::vector<std::size_t> tuple(stored.keys.size());
  std::vector<const Projection*> keys(tuple.size());
  std::vector<const Slot*> members(tuple.size() + 1, &slots[row]);
  do {
    for (std::size_t t = 0; t < tuple.size(); ++t) {
      keys[t] = projections[visible[tuple[t]]];
      members[t + 1] = &slots[visible[tuple[t]]];
    }
    Cell& cell = cells.emplace_back(plain_cell(stored, *projections[row], keys));
    for (std::size_t t = 1; t < members.size(); ++t) cell.count *= members[t]->count;
    if (!stored.age_bias.empty())
      cell.score = cell.score + age_bias(stored, slots[row], *members[1]);
    if (auto& kappa = kappas_[layer][head]) cell.score = apply_kappa(*kappa, cell.score, members);
    if (trace != nullptr) trace->cells.push_back(trace_cell(cell, members));
  } while (next_tuple(tuple, visible.size()));

  Values output = store_mean(stored, cells);
  if (trace != nullptr) {
    trace_weights(cells, *trace);
    trace->stored = output;
  }
  return output;
}

Enclosure ForwardPass::apply_kappa(ExactMachine& kappa, const Enclosure& score,
                                   const std::vector<const Slot*>& members) {
  const auto nodes = static_cast<std::size_t>(std::countr_zero(model_->embedding[0].size()));
  const Trouble trouble = kappa.run([&](const Variable& variable) {
    if (variable.source == Source::score) return score;
    const Slot& from = *members[variable.index];
    const Slot& to = *members[variable.second_index];
    const bool present =
        from.token != kBlank && to.token != kBlank && has_edge(from.token, to.position, nodes);
    return Enclosure(present ? 1 : 0);
  });
  return store_.outputs(kappa, trouble, "the output of kappa")[0];
}

Values ForwardPass::store_mean(const StoredHead& head, const std::vector<Cell>& cells) {
  const Format& format = store_.format();
  return store_(format.rounds() ? rounded_softmax_mean(cells, format)
                                : softmax_mean(cells, store_.working_bits()),
                head.output_name);
}

Values ForwardPass::advance(std::size_t layer, const Values& state, Token token) {
  const StoredLayer& stored = model_->layers[layer];
  if (token == kBlank) return stored.recurrence->blank;
  return store_(stored.recurrence->steps[token - 1].image(state), stored.sum_name);
}

Values ForwardPass::combine(std::size_t layer, const Values& input,
                            const std::vector<Values>& head_outputs) {
  const StoredLayer& stored = model_->layers[layer];
  Values sum = stored.residual ? input : Values(stored.mixed_width);
  for (const Values& output : head_outputs) {
    for (std::size_t d = 0; d < sum.size(); ++d) sum[d] = sum[d] + output[d];
  }
  return apply_mlp(layer, store_(std::move(sum), stored.sum_name));
}

Values ForwardPass::apply_mlp(std::size_t layer, const Values& mixed) {
  auto& mlp = mlps_[layer];
  if (!mlp) return mixed;
  const Trouble trouble = mlp->run([&](const Variable& variable) { return mixed[variable.index]; });
  return store_.outputs(*mlp, trouble, model_->layers[layer].mlp_name);
}

}  // namespace attest
