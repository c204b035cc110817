#include "kernel/ordered/row_step.hpp"

#include "support/cancellation.hpp"

namespace attest::ordered {
namespace {

template <class Kind>
bool is_a(const Step& step) {
  return std::holds_alternative<Kind>(step.operation);
}

}  // namespace

RowStep::RowStep(Workbench& bench, Wire wire)
    : bench_(&bench),
      wire_(wire),
      step_(&bench.pass->network().steps[wire]),
      reads_(reads_of(*step_).in_own_row),
      recurs_(is_a<step::Recur<AsWritten>>(*step_) || is_a<step::Evolve<AsWritten>>(*step_)),
      inputs_(bench.join(reads_, reads_token(), reads_position())) {}

bool RowStep::reads_position() const {
  return is_a<step::Embed<AsWritten>>(*step_) || is_a<step::Rotate>(*step_);
}

Id RowStep::result(std::size_t row) {
  Id key = inputs_.key(row);
  if (recurs_) {
    const bool is_first = bench_->slot(row).position <= 1;
    key = with_row_before_.intern(key, is_first ? kNoId : bench_->columns[wire_].ids[row - 1]);
  }
  if (key >= results_.size()) results_.resize(key + 1, kNoId);
  if (results_[key] == kNoId) results_[key] = computed(row);
  return results_[key];
}

std::size_t RowStep::bytes() const {
  return inputs_.bytes() + with_row_before_.bytes() + results_.size() * sizeof(Id);
}

Id RowStep::computed(std::size_t row) {
  mind_deadline();
  const Operation<AsStored>& operation = bench_->pass->model().operations[wire_];
  std::vector<double> vector;
  if (const auto* linear = std::get_if<step::Linear<AsStored>>(&operation)) {
    vector = image(linear->map, {}, row);
  } else if (const auto* packed = std::get_if<step::PackedLinear<AsStored>>(&operation)) {
    vector = image(packed->weights->sparse(), packed->bias, row);
  } else if (is_a<step::Sum>(*step_)) {
    vector = added_up(row);
  } else {
    vector = by_plain(row);
  }
  return bench_->pools[wire_].intern(vector.data());
}

std::vector<double> RowStep::image(const StoredAffine& map, const Values& biases, std::size_t row) {
  if (map_.rows.empty()) convert(map, biases);
  const std::span<const double> input = bench_->vector(reads_[0], row);
  std::vector<double> output;
  output.reserve(map_.rows.size());
  bench_->preset.accumulate(false, [&](const auto& empty) {
    for (const auto& [terms, bias] : map_.rows) {
      auto sum = empty;
      for (const auto& [column, weight] : terms) sum.add(sum.product(weight, input[column]), 1);
      sum.add(bias, 1);
      output.push_back(bench_->preset.stored.round(sum.total()));
    }
  });
  return output;
}

void RowStep::convert(const StoredAffine& map, const Values& biases) {
  const auto as_double = [&](const Enclosure& weight) {
    return bench_->as_double(weight, bench_->pass->model().integer_bits);
  };
  for (const auto& [terms, bias] : map.rows) {
    SparseAffine<double>::Row row{{}, as_double(biases.empty() ? bias : biases[map_.rows.size()])};
    for (const auto& [column, weight] : terms) row.terms.push_back({column, as_double(weight)});
    map_.rows.push_back(std::move(row));
  }
}

std::vector<double> RowStep::added_up(std::size_t row) const {
  const MachinePreset& preset = bench_->preset;
  std::vector<double> total(step_->width);
  for (const Wire term : reads_) {
    const std::span<const double> added = bench_->vector(term, row);
    for (std::size_t d = 0; d < total.size(); ++d) {
      total[d] = preset.stored.round(preset.wide.sum(total[d], added[d]));
    }
  }
  return total;
}

std::vector<double> RowStep::by_plain(std::size_t row) {
  const Slot slot = bench_->slot(row);
  Wires own(wire_ + 1);
  for (const Wire read : reads_) own[read] = bench_->exact_vector(read, row);
  std::vector<Row> rows{{slot, 1, &own}};
  Wires before;
  if (recurs_ && slot.position > 1) {
    before.resize(wire_ + 1);
    before[wire_] = bench_->exact_vector(wire_, row - 1);
    rows.insert(rows.begin(), {bench_->slot(row - 1), 1, &before});
  }
  ForwardPass& pass = *bench_->pass;
  pass.begin_run(1);
  std::vector<double> vector;
  for (const Enclosure& number : pass.compute(wire_, rows, rows.size() - 1)) {
    vector.push_back(bench_->as_double(number, pass.integer_bits()));
  }
  return vector;
}

}  // namespace attest::ordered
