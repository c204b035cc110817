// At order 3, S is a quadratic form in the counts of the tokens. This bounds it from one side by
// branch and bound over boxes of counts. Tokens count from 0 here.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "numeric/fast_interval.hpp"

namespace attest {

/// A square matrix over tokens.
template <class Entry>
using ByPair = std::vector<std::vector<Entry>>;

/// Whole numbers, which doubles hold exactly at any allowed length.
using Counts = std::vector<double>;

class CountSearch {
 public:
  struct Goal {
    /// Whether a bound on S from this side is good enough.
    std::function<bool(double)> settles;
    /// Takes an input that its own bound does not settle. Returns whether to go on.
    std::function<bool(const Counts&)> visit;
    /// Asked before each split.
    std::function<bool()> may_branch;
  };

  /// `weights` is symmetric, and must outlive the search. With `forbidden`, no input may hold both
  /// tokens of a flagged pair.
  CountSearch(const ByPair<FastInterval>& weights, bool heavy,
              const ByPair<std::uint8_t>* forbidden);

  /// Covers the inputs of this length that hold the `forced` tokens. Unless the goal stops it, the
  /// most extreme of them is settled or visited.
  void run(const std::vector<std::size_t>& forced, double length, const Goal& goal);

 private:
  /// For the counts beyond the forced ones.
  struct Box {
    Counts least;
    Counts most;
  };

  struct Bound {
    double value;
    /// Where the relaxed problem puts the most tokens, and how many.
    std::size_t token = 0;
    double share = 0;
  };

  void prepare();
  [[nodiscard]] Box whole_box(const std::vector<std::size_t>& forced, double spare) const;
  [[nodiscard]] bool tighten(Box& box, double spare) const;
  [[nodiscard]] double linear_part(std::size_t token, const Counts& fixed) const;
  [[nodiscard]] double fixed_part(const Counts& fixed) const;
  [[nodiscard]] double outward(double sum) const;
  [[nodiscard]] Bound bound(const Box& box, const Counts& fixed, double free) const;
  [[nodiscard]] std::optional<Counts> likely_extreme(const Box& box, Counts fixed,
                                                     double spare) const;
  void split(Box box, const Bound& at, std::vector<Box>& stack) const;

  const ByPair<FastInterval>* intervals_;
  bool heavy_;
  const ByPair<std::uint8_t>* forbidden_;
  std::size_t size_;
  /// The end of each weight on this side, and the most extreme of them.
  ByPair<double> weights_;
  double extreme_;
  /// Pairs that the search never takes together beyond the forced tokens.
  ByPair<std::uint8_t> apart_;
  /// For each token, the others from the most extreme weight on.
  ByPair<std::uint32_t> ranked_;
};

}  // namespace attest
