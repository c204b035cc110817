// A cell's term is its weight before the division, and follows from its score and the row's top
// score. Where attention is sharp most terms are 0, so a row needs only a short list of the others.
// The terms are tabulated for each query and top. A row guesses its top, and the list shows whether
// the guess is right: it holds any cell that reaches or passes the guess.
//
// An fp32 sum reaches far below a narrow weight, so there a term is seldom 0. But one of at most
// 2^-80 can count as 0 while no term lies between that and 2^-32. Adding it raises a sum by at most
// twice itself, so 2^22 of them stay under half an ulp of any other term, and leave no trace.
#pragma once

#include "kernel/ordered/head_cells.hpp"

namespace attest::ordered {

struct Term {
  /// The cell's score, or 0 if no term of the head depends on the top.
  double rank = kInfinity;
  double term = 0;
  Id cell = 0;
  /// If not, its weight is 0 whatever the other cells are.
  bool is_live = false;
};

class HeadTerms {
 public:
  static constexpr Id kZero = 0;

  static constexpr std::size_t kMostTinyTerms = std::size_t{1} << 22U;

  /// `drops_tiny` is for a sum in fp32 of at most kMostTinyTerms.
  HeadTerms(const Workbench& bench, const StoredHead& head, HeadCells& cells, bool drops_tiny);

  /// Then no list can be trusted, and the terms must be found again without `drops_tiny`.
  [[nodiscard]] bool needs_tiny() const { return needs_tiny_; }

  void allow_members(std::size_t count) { trees_.allow_members(count); }

  /// Calls use(term, count) for each cell in order, under a guess of the top score.
  template <bool kIsOfPairs, class Use>
  [[gnu::always_inline]] void for_each(Id query, std::span<const Seen> seen, const Use& use) {
    if (query >= guesses_.size()) add_queries(query + 1);
    trees_.for_each_line(
        guesses_[query].root, seen, kIsOfPairs ? std::span<Id>() : others_,
        [&](const Id* line, double count) __attribute__((always_inline)) {
#pragma GCC unroll 8
          for (const Seen& key : seen) use(line[key.member], count * key.count);
        });
  }

  /// By member, for a head of order 2 and a query that was listed.
  const Id* line(Id query) { return trees_.line(guesses_[query].root); }

  /// Whether the guess was right and every term was known. If not, list again. The row sees a cell.
  bool confirms(std::span<const Id> listed, std::size_t row, Id query, std::span<const Seen> seen) {
    double top = uses_top_ ? -kInfinity : 0;
    for (const Id term : listed) top = std::max(top, terms_[term].rank);
    if (top == guesses_[query].top) return true;
    guess(query, std::isinf(top) ? learn(row, query, seen) : top);
    return false;
  }

  const Term& operator[](Id term) const { return terms_[term]; }
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Guess {
    double top = 0;
    Id root = kNoId;
  };

  void add_queries(std::size_t count);
  void guess(Id query, double top);
  /// Tabulates the row's terms under the present guess, and gives the true top.
  double learn(std::size_t row, Id query, std::span<const Seen> seen);
  [[nodiscard]] double rank(Id cell) const { return uses_top_ ? cells_->score(cell) : 0; }
  Id number(Id cell, double top);
  Term term_of(Id cell, double top);

  const MachinePreset* preset_;
  Select select_;
  bool uses_top_;
  bool drops_tiny_;
  bool needs_tiny_ = false;
  HeadCells* cells_;
  std::vector<Id> others_;

  std::vector<Guess> guesses_;  // by query
  WordPool tops_;
  WordPool queries_with_tops_;
  std::vector<Id> roots_;
  MemberTrees trees_;
  WordPool cells_with_tops_;
  std::vector<Id> numbers_;
  /// Two stand for kZero and for a term that is not known, whose rank no guess equals.
  std::vector<Term> terms_ = std::vector<Term>(MemberTrees::kUnknown + 1);
};

}  // namespace attest::ordered
