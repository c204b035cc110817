// Visits every input, in lexicographic order.
#include <cmath>

#include "check/judge.hpp"
#include "check/method.hpp"
#include "kernel/lane_kernel.hpp"
#include "model/structure.hpp"

namespace attest {
namespace {

/// Inputs are numbers in a mixed radix, with one digit for each position.
class InputSpace {
 public:
  explicit InputSpace(const Claim& claim)
      : length_(*claim.task.length), symmetric_graph_(claim.task.promise.symmetric_graph) {
    const std::size_t lists = std::max<std::size_t>(1, claim.task.promise.allowed.size());
    for (std::size_t position = 1; position <= lists; ++position) {
      allowed_.push_back(allowed_tokens(claim, position));
    }
  }

  [[nodiscard]] std::size_t length() const { return length_; }

  [[nodiscard]] std::size_t radix(std::size_t index) const {
    return symmetric_graph_ ? std::size_t{1} << (length_ - index) : choices(index).size();
  }

  /// In a symmetric graph the rows above fix a row's first columns, and the digit is the rest.
  [[nodiscard]] Token token(std::size_t index, std::size_t digit, const Runs& before) const {
    if (!symmetric_graph_) return choices(index)[digit];
    for (std::size_t above = 0; above < index; ++above) {
      if (has_edge(before[above].token, index + 1, length_)) {
        digit |= std::size_t{1} << (length_ - 1 - above);
      }
    }
    return digit + 1;
  }

  [[nodiscard]] std::vector<std::vector<Token>> choices_by_position() const {
    return allowed_.size() == 1 ? std::vector(length_, allowed_[0]) : allowed_;
  }

  [[nodiscard]] Count size() const {
    if (symmetric_graph_) return {2, length_ * (length_ + 1) / 2};
    if (allowed_.size() == 1) return {allowed_[0].size(), length_};
    Integer product = 1;
    for (const auto& tokens : allowed_) product *= tokens.size();
    return {product};
  }

 private:
  [[nodiscard]] const std::vector<Token>& choices(std::size_t index) const {
    return allowed_[allowed_.size() == 1 ? 0 : index];
  }

  std::size_t length_;
  bool symmetric_graph_;
  std::vector<std::vector<Token>> allowed_;
};

class InputCursor final : public Cursor {
 public:
  InputCursor(const Evaluator& evaluator, const InputSpace& space, const Job& job)
      : space_(&space),
        judge_(evaluator, space.length(), false, job),
        digits_(space.length()),
        input_(space.length()) {
    if (job.options.kernel) {
      lanes_ = LaneKernel::make(judge_.evaluator(), space.choices_by_position());
    }
    // The lanes' tables are filled once going without them has cost about as much.
    if (lanes_) visits_until_lanes_ = static_cast<std::size_t>(lanes_->cells_to_fill() / 16) + 1;
  }

  void seek(std::uint64_t rank) override {
    for (std::size_t index = digits_.size(); index-- > 0;) {
      digits_[index] = rank % space_->radix(index);
      rank /= space_->radix(index);
    }
    spell_from(0);
  }

  void advance() override {
    std::size_t index = digits_.size() - 1;
    while (++digits_[index] == space_->radix(index)) digits_[index--] = 0;
    spell_from(index);
  }

  Outcome visit(Tally& tally) override {
    if (visits_until_lanes_ > 0 && --visits_until_lanes_ == 0) lanes_->fill();
    if (!lanes_ || visits_until_lanes_ > 0) return judge_.visit(input_, tally);
    if (changed_ + 1 < digits_.size() || lane_outcomes_ == nullptr) {
      lane_outcomes_ = &lanes_->judge(digits_, changed_);
    }
    changed_ = digits_.size() - 1;
    return judge_.visit(input_, tally, (*lane_outcomes_)[digits_.back()]);
  }

  [[nodiscard]] std::optional<Runs> input() const override { return input_; }

 private:
  void spell_from(std::size_t first) {
    changed_ = std::min(changed_, first);
    for (std::size_t index = first; index < digits_.size(); ++index) {
      input_[index].token = space_->token(index, digits_[index], input_);
    }
  }

  const InputSpace* space_;
  Judge judge_;
  std::vector<std::size_t> digits_;
  Runs input_;
  std::unique_ptr<LaneKernel> lanes_;
  std::size_t visits_until_lanes_ = 0;
  std::size_t changed_ = 0;  // the first digit that changed since the lanes last ran
  const std::vector<Outcome>* lane_outcomes_ = nullptr;
};

}  // namespace

Plan plan_enumerate(Evaluator& evaluator, Job& job) {
  const Claim& claim = evaluator.claim();
  if (!claim.task.length) return {Method::enumerate, "it needs one length N"};
  const InputSpace space(claim);
  const Count inputs = space.size();
  const double log10_each = Judge::log10_steps(evaluator, space.length(), job);
  const auto run = [=, &evaluator, &job] {
    const Scan scan{
        pow(inputs.base, static_cast<unsigned>(inputs.exponent)).convert_to<std::uint64_t>(),
        std::pow(10, log10_each), job.stopping_rule(),
        [&] { return std::make_unique<InputCursor>(evaluator, space, job); },
        job.scan_name(Method::enumerate)};
    return scan_inputs(evaluator, scan, inputs, job);
  };
  return {Method::enumerate,
          {},
          inputs.str() + " inputs",
          log10_of(inputs.base) * static_cast<double>(inputs.exponent) + log10_each,
          run};
}

}  // namespace attest
