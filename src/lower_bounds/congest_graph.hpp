// The graph of Lemmas 25 and 26. Tree i has the root u_i and the leaves v_i1, v_1i, v_i2, v_2i, …,
// so v_ij lies in trees i and j. Positions count from 1.
#pragma once

#include <string>
#include <vector>

namespace attest {

/// Where each root splits its leaves. Below the root, all trees are balanced.
enum class TreeShape { at_owners, left_heavy, right_heavy };

inline bool alice_owns_root(std::size_t i, std::size_t length) { return 2 * i <= length; }
inline bool alice_owns_leaf(std::size_t i, std::size_t j, std::size_t length) {
  return alice_owns_root(std::min(i, j), length);
}

struct CongestGraph {
  /// N is at least 2.
  CongestGraph(std::size_t positions, TreeShape shape);

  struct Node {
    bool is_alices = false;
    /// The links to its children, and to its parents. Only a leaf has two parents.
    std::vector<std::size_t> down = {};
    std::vector<std::size_t> up = {};
  };

  struct Link {
    std::size_t parent;
    std::size_t child;
    std::size_t tree;
    /// Whether a leaf v_{tree, j} lies below it, and whether a leaf v_{j, tree} does.
    bool serves_row;
    bool serves_column;
  };

  /// The leaves come first.
  [[nodiscard]] std::size_t leaf(std::size_t i, std::size_t j) const {
    return (i - 1) * length + j - 1;
  }
  [[nodiscard]] bool is_cut(const Link& link) const {
    return nodes[link.parent].is_alices != nodes[link.child].is_alices;
  }
  [[nodiscard]] std::size_t cut_size() const;
  [[nodiscard]] std::size_t largest_degree() const;

  std::size_t length;
  std::vector<Node> nodes;
  std::vector<Link> links;
  /// At position − 1.
  std::vector<std::size_t> roots;
};

}  // namespace attest
