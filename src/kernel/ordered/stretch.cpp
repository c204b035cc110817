// The steps between two heads. All their vectors follow from the few ids that come in, so a row
// takes one look-up, and the steps run only for what is new.
#include <set>

#include "kernel/ordered/row_step.hpp"

namespace attest::ordered {
namespace {

class Stretch final : public OrderedStep {
 public:
  Stretch(Workbench& bench, Wire first, std::vector<RowStep> steps)
      : bench_(&bench),
        first_(first),
        steps_(std::move(steps)),
        runs_at_blank_(bench.runs_at_blank(first)),
        inputs_(bench.join(read_from_before(), std::ranges::any_of(steps_, &RowStep::reads_token),
                           std::ranges::any_of(steps_, &RowStep::reads_position))) {
    const std::vector<Step>& all = bench.pass->network().steps;
    const Wire end = first + steps_.size();
    for (Wire wire = first; wire < end; ++wire) {
      const auto reads_it = [&](const Step& step) {
        const Reads reads = reads_of(step);
        return std::ranges::count(reads.in_own_row, wire) +
                   std::ranges::count(reads.in_any_row, wire) >
               0;
      };
      if (wire + 1 == all.size() || std::ranges::any_of(std::span(all).subspan(end), reads_it)) {
        outputs_.push_back({&bench.columns[wire], {}});
      }
    }
  }

  void run() override {
    const std::size_t rows = bench_->frame->rows;
    const std::size_t blank_row = bench_->frame->blank_row;
    const Column& keys = inputs_.update(rows);
    for (Output& output : outputs_) bench_->begin(*output.column);
    for (std::size_t row = keys.change.first; row < rows; ++row) {
      const Id key = keys.ids[row];
      if (!knows(key)) learn(key, row);
      for (Output& output : outputs_) output.column->set(row, output.by_key[key]);
    }
    if (!runs_at_blank_ || !keys.change.at_blank) return;
    const Id key = keys.ids[blank_row];
    if (!knows(key)) learn(key, blank_row);
    for (Output& output : outputs_) output.column->set_blank(output.by_key[key]);
  }

  [[nodiscard]] std::size_t bytes() const override {
    std::size_t bytes = inputs_.bytes() + outputs_.size() * is_known_.size() * sizeof(Id);
    for (const RowStep& step : steps_) bytes += step.bytes();
    return bytes;
  }

 private:
  /// A wire that is read after the stretch. The others' columns are right only while it learns.
  struct Output {
    Column* column;
    std::vector<Id> by_key;
  };

  [[nodiscard]] std::vector<Wire> read_from_before() const {
    std::set<Wire> wires;
    for (const RowStep& step : steps_) wires.insert(step.reads().begin(), step.reads().end());
    return {wires.begin(), wires.lower_bound(first_)};
  }

  [[nodiscard]] bool knows(Id key) const { return key < is_known_.size() && is_known_[key] != 0; }

  [[gnu::noinline]] void learn(Id key, std::size_t row) {
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      Column& column = bench_->columns[first_ + k];
      const Id id = steps_[k].result(row);
      row == bench_->frame->blank_row ? column.set_blank(id) : column.set(row, id);
    }
    is_known_.resize(std::max<std::size_t>(is_known_.size(), key + 1));
    for (Output& output : outputs_) {
      output.by_key.resize(is_known_.size());
      output.by_key[key] = output.column->ids[row];
    }
    // What a recurrence gives does not follow from the key.
    is_known_[key] = steps_[0].recurs() ? 0 : 1;
  }

  Workbench* bench_;
  Wire first_;
  std::vector<RowStep> steps_;
  bool runs_at_blank_;
  JoinedColumns inputs_;
  std::vector<Output> outputs_;
  std::vector<std::uint8_t> is_known_;  // by key
};

}  // namespace

std::unique_ptr<OrderedStep> make_stretch(Workbench& bench, Wire& wire) {
  const Wire first = wire;
  std::vector<RowStep> steps{RowStep(bench, wire++)};
  for (; wire < bench.columns.size() && !steps[0].recurs() && !bench.is_head(wire); ++wire) {
    RowStep next(bench, wire);
    if (next.recurs() || bench.runs_at_blank(wire) != bench.runs_at_blank(first)) break;
    steps.push_back(std::move(next));
  }
  return std::make_unique<Stretch>(bench, first, std::move(steps));
}

}  // namespace attest::ordered
