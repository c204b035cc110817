#include "kernel/ordered/head_cells.hpp"

#include "support/contract.hpp"

namespace attest::ordered {

HeadCells::HeadCells(Workbench& bench, Wire wire)
    : bench_(&bench),
      wire_(wire),
      head_(&bench.pass->model().get<step::Attend>(wire)),
      width_(bench.pass->network().steps[wire].width),
      numbers_(width_ + 1),
      tuple_(head_->keys.size()) {
  ensure(head_->blend == 1 && head_->select != Select::sparsemax, "the kernel lacks this head");
  const StoredModel& model = bench.pass->model();
  calculator_ = calculator_for(std::get<OrderedArithmetic>(model.arithmetic), model.working_bits);
  calculator_->enter(model.network->steps[wire]);
}

std::span<const Id> HeadCells::of_row(std::size_t row, Id query, std::span<const Seen> seen) {
  if (query >= roots_.size()) roots_.resize(query + 1, kNoId);
  if (roots_[query] == kNoId) roots_[query] = trees_.new_node();
  of_row_.clear();
  const std::span<Id> others = std::span(tuple_).first(tuple_.size() - 1);
  trees_.for_each_line(roots_[query], seen, others, [&](Id* line, double /*count*/) {
    for (const Seen& key : seen) {
      tuple_.back() = key.row;
      if (line[key.member] == MemberTrees::kUnknown) line[key.member] = new_cell(row);
      of_row_.push_back(line[key.member]);
    }
  });
  return of_row_;
}

std::size_t HeadCells::bytes() const {
  return trees_.bytes() + roots_.size() * sizeof(Id) + numbers_.bytes() + exponents_.bytes() +
         exponentials_.size() * sizeof(std::optional<double>);
}

Id HeadCells::new_cell(std::size_t row) {
  std::vector<Wires> wires(tuple_.size() + 1, Wires(wire_));
  wires[0][head_->query] = bench_->exact_vector(head_->query, row);
  std::vector<Row> rows{{bench_->slot(row), 1, wires.data()}};
  for (std::size_t t = 0; t < tuple_.size(); ++t) {
    for (const Wire read : {head_->keys[t], head_->values[t]}) {
      wires[t + 1][read] = bench_->exact_vector(read, tuple_[t]);
    }
    rows.push_back({bench_->slot(tuple_[t]), 1, &wires[t + 1]});
  }
  std::vector<const Row*> members;
  members.reserve(rows.size());
  for (const Row& each : rows) members.push_back(&each);
  ForwardPass& pass = *bench_->pass;
  pass.begin_run(1);
  const Cell cell = pass.cell(wire_, members);
  const double score = bench_->as_double(cell.score, pass.integer_bits());
  std::vector<double> numbers;
  for (std::size_t d = 0; d < width_; ++d) {
    numbers.push_back(bench_->as_double(cell.value[d], pass.integer_bits()));
    if (numbers.back() != 0 && std::ranges::find(used_, d) == used_.end()) used_.push_back(d);
  }
  numbers.push_back(score);
  return kFirstCell + numbers_.intern(numbers.data());
}

double HeadCells::exponential(double exponent) {
  const Id number = exponents_.intern(std::bit_cast<std::uint64_t>(exponent));
  if (number == exponentials_.size()) exponentials_.emplace_back();
  std::optional<double>& known = exponentials_[number];
  if (!known) {
    calculator_->set_integer_bits({});
    const Enclosure exact = calculator_->exponential(Enclosure(Rational(exponent)), Enclosure());
    known = bench_->as_double(exact, calculator_->integer_bits());
  }
  return *known;
}

}  // namespace attest::ordered
