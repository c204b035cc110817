#include "kernel/fast_cells.hpp"

#include "model/structure.hpp"

namespace attest {
namespace {

TuplePlan visible_tuples(const StoredHead& head, const Frame& frame) {
  const auto keep = [&](std::size_t row, const std::vector<std::size_t>& tuple) {
    return std::all_of(tuple.begin(), tuple.end(), [&](std::size_t member) {
      if (member == frame.blank_row) return true;
      return row == frame.blank_row ? head.mask.kind == Mask::Kind::all
                                    : is_visible(head.mask, row + 1, member + 1);
    });
  };
  return {frame.blank_row, frame.has_blank, head.keys.size(), keep};
}

}  // namespace

FastCells::FastCells(const StoredHead& head, const FastStore& store, const Frame& frame,
                     const Streams& input)
    : store_(&store),
      frame_(&frame),
      input_(&input),
      arity_(head.keys.size()),
      key_width_(head.query.rows.size()),
      plan_(visible_tuples(head, frame)),
      scale_(head.scale) {
  for (std::size_t d = 0; d < head.values[0].rows.size(); ++d) {
    const auto is_zero = [&](const StoredAffine& map) {
      return map.rows[d].terms.empty() && map.rows[d].bias == Enclosure();
    };
    if (std::none_of(head.values.begin(), head.values.end(), is_zero)) active_.push_back(d);
  }
  StoredAffine stacked = head.query_and_keys();
  for (const StoredAffine& value : head.values) {
    for (const std::size_t d : active_) stacked.rows.push_back(value.rows[d]);
  }
  projector_ = to_fast(stacked);
  projection_size_ = stacked.rows.size();

  if (!head.age_bias.empty()) list_age_biases(head);
  if (head.kappa) {
    kappa_.emplace(*head.kappa);
    for (const Variable& variable : head.kappa->program().variables()) {
      if (variable.source == Source::edge) edges_.push_back(variable);
    }
  }
  extra_bits_ = bias_bits_ + edges_.size();
  if (extra_bits_ >= 63) return;
  id_bits_ = static_cast<unsigned>(std::min<std::size_t>(24, (63 - extra_bits_) / (arity_ + 1)));
  most_ids_ = Id{1} << id_bits_;
}

void FastCells::list_age_biases(const StoredHead& head) {
  std::map<long, std::uint32_t> index_of_age;
  biases_.emplace_back();
  for (const auto& [age, bias] : head.age_bias) {
    index_of_age[age] = static_cast<std::uint32_t>(biases_.size());
    biases_.emplace_back(bias);
  }
  bias_bits_ = static_cast<unsigned>(std::bit_width(biases_.size()));
  bias_of_cell_.resize(plan_.size());
  for (std::size_t row = 0; row < frame_->blank_row; ++row) {
    const std::uint32_t* starts = plan_.stage_starts(row);
    for (std::size_t cell = starts[1]; cell < starts[frame_->blank_row + 1]; ++cell) {
      bias_of_cell_[cell] = index_of_age[static_cast<long>(row) - *plan_.tuple(cell)];
    }
  }
}

bool FastCells::is_present(const Variable& edge, std::size_t row,
                           const TuplePlan::Member* members) const {
  const std::size_t from = edge.index == 0 ? row : members[edge.index - 1];
  const std::size_t to = edge.second_index == 0 ? row : members[edge.second_index - 1];
  const std::size_t nodes = frame_->blank_row;
  return from != nodes && to != nodes && has_edge(frame_->tokens[from], to + 1, nodes);
}

std::optional<FastInterval> FastCells::score(std::size_t row, std::size_t cell) {
  for (; projected_ < input_->pool.size(); ++projected_) {
    projector_.append_image(input_->pool[projected_].data(), projections_);
  }
  const TuplePlan::Member* members = plan_.tuple(cell);
  FastInterval score;
  for (std::size_t d = 0; d < key_width_; ++d) {
    FastInterval product = projection(row)[d];
    for (std::size_t t = 0; t < arity_; ++t) {
      product = product * projection(members[t])[(t + 1) * key_width_ + d];
    }
    score = score + product;
  }
  score = score * scale_;
  if (!bias_of_cell_.empty()) score = score + biases_[bias_of_cell_[cell]];
  if (!kappa_) return score;
  const Trouble trouble = kappa_->run([&](const Variable& variable) {
    if (variable.source == Source::score) return score;
    return FastInterval(is_present(variable, row, members) ? 1 : 0);
  });
  score = store_->round(kappa_->output(0));
  if (trouble != Trouble::none || !store_->fits(score)) return {};
  return score;
}

FastInterval FastCells::value(std::size_t cell, std::size_t coordinate) const {
  const TuplePlan::Member* members = plan_.tuple(cell);
  const std::size_t first = (arity_ + 1) * key_width_ + coordinate;
  FastInterval product = projection(members[0])[first];
  for (std::size_t t = 1; t < arity_; ++t) {
    product = product * projection(members[t])[first + t * active_.size()];
  }
  return product;
}

}  // namespace attest
