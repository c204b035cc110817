// Every step but a head. Its vector follows from a few ids, so it is looked up. At first an affine
// map or a sum is computed in doubles, and anything else by the plain evaluator.
#include "kernel/ordered/workbench.hpp"
#include "support/cancellation.hpp"

namespace attest::ordered {
namespace {

template <class Kind>
bool is_a(const Step& step) {
  return std::holds_alternative<Kind>(step.operation);
}

bool reads_slot(const Step& step) {
  return is_a<step::Embed<AsWritten>>(step) || is_a<step::Rotate>(step);
}

class RowStep final : public OrderedStep {
 public:
  RowStep(Workbench& bench, Wire wire)
      : bench_(&bench),
        wire_(wire),
        step_(&bench.pass->network().steps[wire]),
        reads_(reads_of(*step_).in_own_row),
        recurs_(is_a<step::Recur<AsWritten>>(*step_) || is_a<step::Evolve<AsWritten>>(*step_)),
        runs_at_blank_(bench.runs_at_blank(wire)),
        inputs_(bench.join(reads_, recurs_ || reads_slot(*step_), reads_slot(*step_))) {}

  void run() override {
    const Column& keys = inputs_.update(bench_->frame->rows);
    if (recurs_) {
      look_up(keys.change, [&](std::size_t row) { return with_row_before(keys.ids[row], row); });
    } else {
      look_up(keys.change, [ids = keys.ids.data()](std::size_t row) { return ids[row]; });
    }
  }

  [[nodiscard]] std::size_t bytes() const override {
    return inputs_.bytes() + with_row_before_.bytes() + results_.size() * sizeof(Id);
  }

 private:
  template <class KeyOf>
  [[gnu::always_inline]] void look_up(Change change, const KeyOf& key_of) {
    const auto result = [&](std::size_t row) __attribute__((always_inline)) {
      const Id key = key_of(row);
      return key < results_.size() && results_[key] != kNoId ? results_[key] : learn(key, row);
    };
    Column& own = bench_->begin_column(wire_);
    own.set(change.first, bench_->frame->rows, result);
    if (runs_at_blank_ && change.at_blank) own.set_blank(result(bench_->frame->blank_row));
  }

  /// A recurrence reads the row before in place of the position.
  [[gnu::noinline]] Id with_row_before(Id key, std::size_t row) {
    const bool is_first = bench_->slot(row).position <= 1;
    return with_row_before_.intern(key, is_first ? kNoId : bench_->columns[wire_].ids[row - 1]);
  }

  [[gnu::noinline]] Id learn(Id key, std::size_t row) {
    if (key >= results_.size()) results_.resize(key + 1, kNoId);
    return results_[key] = computed(row);
  }

  Id computed(std::size_t row) {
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

  std::vector<double> image(const StoredAffine& map, const Values& biases, std::size_t row) {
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

  void convert(const StoredAffine& map, const Values& biases) {
    const auto as_double = [&](const Enclosure& weight) {
      return bench_->as_double(weight, bench_->pass->model().integer_bits);
    };
    for (const auto& [terms, bias] : map.rows) {
      SparseAffine<double>::Row row{{},
                                    as_double(biases.empty() ? bias : biases[map_.rows.size()])};
      for (const auto& [column, weight] : terms) row.terms.push_back({column, as_double(weight)});
      map_.rows.push_back(std::move(row));
    }
  }

  [[nodiscard]] std::vector<double> added_up(std::size_t row) const {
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

  std::vector<double> by_plain(std::size_t row) {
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

  Workbench* bench_;
  Wire wire_;
  const Step* step_;
  std::vector<Wire> reads_;
  bool recurs_;
  bool runs_at_blank_;
  JoinedColumns inputs_;
  WordPool with_row_before_;
  std::vector<Id> results_;  // by key
  SparseAffine<double> map_;
};

}  // namespace

std::unique_ptr<OrderedStep> make_row_step(Workbench& bench, Wire wire) {
  return std::make_unique<RowStep>(bench, wire);
}

}  // namespace attest::ordered
