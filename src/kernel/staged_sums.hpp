#pragma once

#include <algorithm>
#include <vector>

#include "kernel/tuple_plan.hpp"

namespace attest {

/// For each row, the sum of one tabulated Entry for each of its tuples. An entry depends on the
/// digits of the row and of the tuple's members, but not on the last position's, which the caller
/// spreads over the lanes of the entry. Partial sums are kept, in the order that digits change.
template <class Entry>
class StagedSums {
 public:
  /// `radices` has one entry for each position before the last.
  StagedSums(const TuplePlan& plan, std::size_t arity, std::vector<std::size_t> radices)
      : radices_(std::move(radices)), axes_in_term_(arity + 1) {
    const std::size_t rows = radices_.size() + 1;
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<Term> terms;
      for (auto cell = plan.stage_starts(row)[0]; cell < plan.stage_starts(row)[rows + 1]; ++cell) {
        terms.push_back(term_of(row, cell, {plan.tuple(cell), plan.tuple(cell) + arity}));
      }
      std::ranges::stable_sort(terms, {}, &Term::stage);
      for (std::size_t stage = 0; stage <= rows; ++stage) {
        const auto first = std::ranges::lower_bound(terms, stage, {}, &Term::stage);
        starts_.push_back(terms_.size() + static_cast<std::size_t>(first - terms.begin()));
      }
      for (Term& term : terms) lay_out(std::move(term));
    }
    partial_.resize(terms_.size() + rows);
  }

  /// How many entries fill() would make.
  [[nodiscard]] double size() const { return size_; }

  /// Calls visit(row, cell, digits) once for each entry, in the order of the table.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::vector<std::size_t> digits(radices_.size());
    for (const Term& term : terms_) {
      for (bool more = true; more;) {
        visit(term.row, term.cell, digits);
        more = std::ranges::any_of(term.members, [&](std::size_t member) {
          digits[member] = (digits[member] + 1) % radices_[member];
          return digits[member] != 0;
        });
      }
    }
  }

  template <class Make>
  void fill(const Make& make) {
    table_.reserve(static_cast<std::size_t>(size_));
    for_each([&](auto&... where) { table_.push_back(make(where...)); });
  }

  /// The digits before `changed` must be those of the last call for this row. With no last call,
  /// pass `fresh`.
  [[gnu::always_inline]] const Entry& sum(std::size_t row, const std::size_t* digits,
                                          std::size_t changed, bool fresh) {
    if (axes_in_term_ == 2) return sum_with<2>(row, digits, fresh ? 0 : changed + 1);
    if (axes_in_term_ == 3) return sum_with<3>(row, digits, fresh ? 0 : changed + 1);
    return sum_with<0>(row, digits, fresh ? 0 : changed + 1);
  }

 private:
  struct Term {
    std::size_t row;
    std::size_t cell;
    std::vector<std::size_t> members;  // whose digits it reads, the one that changes most first
    std::size_t stage;
  };
  struct Axis {
    std::size_t member = 0;
    std::size_t stride = 0;
  };

  /// A kAxes of 0 means any. Fixing it unrolls the inner loop.
  template <std::size_t kAxes>
  [[gnu::always_inline]] const Entry& sum_with(std::size_t row, const std::size_t* digits,
                                               std::size_t stage) {
    const std::size_t axis_count = kAxes != 0 ? kAxes : axes_in_term_;
    const std::size_t* starts = &starts_[row * (radices_.size() + 2)];
    const std::size_t end = starts[radices_.size() + 1];
    const Entry* table = table_.data();
    const std::size_t* offsets = offsets_.data();
    const Axis* axes = axes_.data() + starts[stage] * axis_count;
    Entry* partial = partial_.data() + row;  // one zero leads each row
    Entry total{};
    total.add(partial[starts[stage]]);
    for (std::size_t term = starts[stage]; term < end; ++term, axes += axis_count) {
      std::size_t entry = offsets[term];
#pragma GCC unroll 3
      for (std::size_t k = 0; k < axis_count; ++k) entry += digits[axes[k].member] * axes[k].stride;
      total.add(table[entry]);
      partial[term + 1] = total;
    }
    return partial[end];
  }

  [[nodiscard]] Term term_of(std::size_t row, std::size_t cell,
                             std::vector<std::size_t> members) const {
    members.push_back(row);
    std::erase_if(members, [&](std::size_t member) { return member >= radices_.size(); });
    std::ranges::sort(members, std::greater());
    members.erase(std::unique(members.begin(), members.end()), members.end());
    const std::size_t stage = members.empty() ? 0 : members.front() + 1;
    return {row, cell, std::move(members), stage};
  }

  void lay_out(Term term) {
    constexpr double kTooMany = 1e15;  // such a table is never filled
    offsets_.push_back(static_cast<std::size_t>(size_));
    double stride = 1;
    for (const std::size_t member : term.members) {
      axes_.push_back({member, static_cast<std::size_t>(stride)});
      stride = std::min(stride * static_cast<double>(radices_[member]), kTooMany);
    }
    axes_.resize(offsets_.size() * axes_in_term_);
    size_ = std::min(size_ + stride, kTooMany);
    terms_.push_back(std::move(term));
  }

  std::vector<std::size_t> radices_;
  std::size_t axes_in_term_;
  std::vector<Term> terms_;
  std::vector<std::size_t> starts_;  // by row and stage
  std::vector<std::size_t> offsets_;
  std::vector<Axis> axes_;
  double size_ = 0;
  std::vector<Entry> table_;
  std::vector<Entry> partial_;
};

}  // namespace attest
