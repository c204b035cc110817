#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernel/vector_pool.hpp"

namespace attest::ordered {

/// A row that a query sees. Its member is the key of all that it offers to a cell.
struct Seen {
  Id row;
  Id member;
  double count;
};

/// Trees whose levels are the members of a cell, and whose leaves are ids. A line is the leaves
/// that differ only in their last member. A leaf is kUnknown until it is set.
class MemberTrees {
 public:
  static constexpr Id kUnknown = 1;

  /// Every member from now on is below this.
  void allow_members(std::size_t count) {
    while (count > width_) {
      std::vector<Id> wider(2 * links_.size(), kUnknown);
      for (Id node = 0; node < nodes_; ++node)
        std::copy_n(line(node), width_, &wider[2 * width_ * node]);
      links_ = std::move(wider);
      width_ *= 2;
    }
  }

  [[gnu::noinline]] Id new_node() {
    links_.resize(links_.size() + width_, kUnknown);
    return nodes_++;
  }

  /// By member. It moves when a node is added.
  Id* line(Id node) { return links_.data() + node * width_; }

  /// Calls visit(line, count) for each line in order, where `count` is that of its other members.
  /// Meanwhile `rows` has their rows.
  template <class Visit>
  [[gnu::always_inline]] void for_each_line(Id root, std::span<const Seen> seen, std::span<Id> rows,
                                            const Visit& visit) {
    if (rows.empty()) return visit(line(root), 1.0);
    if (rows.size() == 1) return for_each_child(root, seen, rows[0], 1, visit);
    descend(root, seen, rows, 1, visit);
  }

  [[nodiscard]] std::size_t bytes() const { return links_.size() * sizeof(Id); }

 private:
  [[gnu::always_inline]] Id child(Id node, Id member) {
    if (line(node)[member] == kUnknown) {
      const Id made = new_node();
      line(node)[member] = made;
    }
    return line(node)[member];
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_child(Id node, std::span<const Seen> seen, Id& row,
                                             double count, const Visit& visit) {
    for (const Seen& key : seen) {
      row = key.row;
      visit(line(child(node, key.member)), count * key.count);
    }
  }

  template <class Visit>
  void descend(Id node, std::span<const Seen> seen, std::span<Id> rows, double count,
               const Visit& visit) {
    if (rows.size() == 1) return for_each_child(node, seen, rows[0], count, visit);
    for (const Seen& key : seen) {
      rows[0] = key.row;
      descend(child(node, key.member), seen, rows.subspan(1), count * key.count, visit);
    }
  }

  std::size_t width_ = 1;
  Id nodes_ = kUnknown + 1;
  std::vector<Id> links_ = std::vector<Id>(nodes_);
};

}  // namespace attest::ordered
