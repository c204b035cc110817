#include "check/stepper.hpp"

#include "model/structure.hpp"

namespace attest {
namespace {

/// Later rows read a row's keys and values, but never its query.
Values keys_and_values(const std::vector<Projection>& heads) {
  Values all;
  for (const Projection& head : heads) {
    for (const Values& key : head.keys) all.insert(all.end(), key.begin(), key.end());
    for (const Values& value : head.values) all.insert(all.end(), value.begin(), value.end());
  }
  return all;
}

}  // namespace

Stepper::Stepper(ForwardPass& pass) : pass_(&pass), layers_(pass.model().layers.size()) {
  // Under window masks the blank sees only itself, so its rows are the same for every input.
  std::optional<Values> blank = pass.model().blank;
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const StoredLayer& stored = pass.model().layers[index];
    LayerState& layer = layers_[index];
    layer.offset = start_.size();
    for (const StoredHead& head : stored.heads) {
      layer.size = std::max(layer.size + 1, head.mask.width) - 1;
    }
    start_.resize(start_.size() + layer.size);
    if (stored.recurrence) {
      start_.push_back(
          layer.states.number_of(stored.recurrence->initial, stored.recurrence->initial));
    }
    if (!blank) continue;
    layer.blank = project_heads(index, *blank);
    if (index + 1 == layers_.size()) continue;
    blank = stored.recurrence ? pass.apply_mlp(index, pass.advance(index, {}, kBlank))
                              : attend(index, {}, *blank);
  }
}

std::vector<Projection> Stepper::project_heads(std::size_t layer, const Values& stream) const {
  std::vector<Projection> projections;
  for (const StoredHead& head : pass_->model().layers[layer].heads) {
    projections.push_back(project(head, stream));
  }
  return projections;
}

Values Stepper::attend(std::size_t layer, const std::vector<const std::vector<Projection>*>& rows,
                       const Values& stream) {
  constexpr Token kAnyToken = 1;  // only graph heads read tokens
  std::vector<Slot> slots;
  while (slots.size() < rows.size()) slots.push_back({kAnyToken, slots.size() + 1, 1, {}});
  if (pass_->model().blank) slots.push_back({kBlank, 0, 1, {}});
  std::vector<Values> outputs;
  for (std::size_t head = 0; head < pass_->model().layers[layer].heads.size(); ++head) {
    std::vector<const Projection*> projections;
    projections.reserve(slots.size());
    for (const auto* row : rows) projections.push_back(&(*row)[head]);
    if (pass_->model().blank) projections.push_back(&layers_[layer].blank[head]);
    outputs.push_back(
        pass_->attend(layer, head, slots, projections, rows.empty() ? 0 : rows.size() - 1));
  }
  return pass_->combine(layer, stream, outputs);
}

Values Stepper::step(Memory& memory, Token token) {
  Values stream = pass_->model().embed(token, 1);
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    LayerState& layer = layers_[index];
    const auto held = memory.begin() + static_cast<std::ptrdiff_t>(layer.offset);
    if (pass_->model().layers[index].recurrence) {
      const Values state = pass_->advance(index, layer.states.items[*held - 1], token);
      *held = layer.states.number_of(state, state);
      stream = pass_->apply_mlp(index, state);
      continue;
    }
    const auto end = held + static_cast<std::ptrdiff_t>(layer.size);
    const std::vector<Projection> own = project_heads(index, stream);
    std::vector<const std::vector<Projection>*> rows;
    for (auto place = held; place != end; ++place) {
      if (*place != 0) rows.push_back(&layer.past_rows.items[*place - 1]);
    }
    rows.push_back(&own);
    stream = attend(index, rows, stream);
    if (layer.size == 0) continue;
    *std::shift_left(held, end, 1) = layer.past_rows.number_of(keys_and_values(own), own);
  }
  return stream;
}

}  // namespace attest
