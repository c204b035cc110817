#pragma once

#include <cstdint>

#include "attest/model/averaging.hpp"

namespace attest {

/// Walks the sorted sequences of `length` tokens from 1 to `kinds`, in lexicographic order.
class MultisetOrder {
 public:
  MultisetOrder(std::size_t length, std::size_t kinds) : length_(length), kinds_(kinds) {}

  [[nodiscard]] Integer size() const;
  void seek(std::uint64_t rank);
  void advance();
  [[nodiscard]] const Runs& runs() const { return runs_; }

 private:
  std::size_t length_;
  std::size_t kinds_;
  Runs runs_;
};

/// How many inputs hold these tokens, in any order.
Integer arrangements(const Runs& runs);

/// Adding 0, 1, 2, … to a sorted sequence maps multisets onto subsets, and keeps their order.
inline MultisetOrder subset_order(std::size_t positions, std::size_t size) {
  return {size, positions - size + 1};
}
Subset as_subset(const Runs& runs);

}  // namespace attest
