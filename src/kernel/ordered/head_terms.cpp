#include "kernel/ordered/head_terms.hpp"

namespace attest::ordered {
namespace {

constexpr double kTiny = 0x1p-80;
constexpr double kAbsorbsTiny = 0x1p-32;

}  // namespace

HeadTerms::HeadTerms(const Workbench& bench, const StoredHead& head, HeadCells& cells,
                     bool drops_tiny)
    : preset_(&bench.preset),
      select_(head.select),
      uses_top_(select_ == Select::softmax ? preset_->softmax != Preset::Softmax::plain
                                           : select_ != Select::linear),
      drops_tiny_(drops_tiny && preset_->weight.negligible() >= kTiny),
      cells_(&cells),
      others_(head.keys.size() - 1) {}

[[gnu::noinline]] void HeadTerms::add_queries(std::size_t count) {
  while (guesses_.size() < count) {
    guesses_.emplace_back();
    guess(static_cast<Id>(guesses_.size() - 1), 0);
  }
}

void HeadTerms::guess(Id query, double top) {
  const Id pair = queries_with_tops_.intern(query, tops_.intern(std::bit_cast<std::uint64_t>(top)));
  if (pair == roots_.size()) roots_.push_back(trees_.new_node());
  guesses_[query] = {top, roots_[pair]};
}

[[gnu::noinline]] double HeadTerms::learn(std::size_t row, Id query, std::span<const Seen> seen) {
  const std::span<const Id> cells = cells_->of_row(row, query, seen);
  double top = -kInfinity;
  for (const Id cell : cells) top = std::max(top, rank(cell));
  const Guess guessed = guesses_[query];
  try {
    auto cell = cells.begin();
    trees_.for_each_line(guessed.root, seen, others_, [&](Id* line, double /*count*/) {
      for (const Seen& key : seen) {
        if (line[key.member] == MemberTrees::kUnknown)
          line[key.member] = number(*cell, guessed.top);
        ++cell;
      }
    });
  } catch (const LeftOpen&) {
    if (guessed.top == top) throw;  // what overflows under a wrong guess is no part of the run
  }
  return top;
}

Id HeadTerms::number(Id cell, double top) {
  const Id pair = cells_with_tops_.intern(cell, tops_.intern(std::bit_cast<std::uint64_t>(top)));
  if (pair == numbers_.size()) numbers_.push_back(MemberTrees::kUnknown);
  if (numbers_[pair] != MemberTrees::kUnknown) return numbers_[pair];
  const Term term = term_of(cell, top);
  if (term.term == 0 && (!uses_top_ || term.rank < top)) return numbers_[pair] = kZero;
  terms_.push_back(term);
  return numbers_[pair] = static_cast<Id>(terms_.size() - 1);
}

Term HeadTerms::term_of(Id cell, double top) {
  const double score = cells_->score(cell);
  if (!uses_top_) {
    return {0, select_ == Select::linear ? score : cells_->exponential(score), cell, true};
  }
  if (select_ != Select::softmax || score > top)
    return {score, score == top ? 1.0 : 0.0, cell, true};
  const double term = cells_->exponential(preset_->wide.sum(score, -top));
  if (drops_tiny_ && term <= kTiny) return {score, 0, cell, false};
  if (drops_tiny_ && term < kAbsorbsTiny) needs_tiny_ = true;
  // The top cell's term is 1, so no weight exceeds its term.
  return {score, term, cell, term > preset_->weight.negligible()};
}

std::size_t HeadTerms::bytes() const {
  return trees_.bytes() + tops_.bytes() + queries_with_tops_.bytes() + cells_with_tops_.bytes() +
         terms_.size() * sizeof(Term) + (roots_.size() + numbers_.size()) * sizeof(Id);
}

}  // namespace attest::ordered
