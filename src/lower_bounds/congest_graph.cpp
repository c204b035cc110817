#include "lower_bounds/congest_graph.hpp"

#include <algorithm>
#include <span>

namespace attest {
namespace {

class TreeBuilder {
 public:
  TreeBuilder(CongestGraph& graph, std::size_t tree, TreeShape shape)
      : graph_(&graph), tree_(tree), shape_(shape) {}

  std::size_t root() {
    std::vector<std::size_t> leaves;
    for (std::size_t j = 1; j <= graph_->length; ++j) {
      leaves.push_back(graph_->leaf(tree_, j));
      if (j != tree_) leaves.push_back(graph_->leaf(j, tree_));
    }
    const auto alices = static_cast<std::size_t>(std::ranges::count_if(
        leaves, [&](std::size_t leaf) { return graph_->nodes[leaf].is_alices; }));
    const bool at_owners = shape_ == TreeShape::at_owners && alices < leaves.size();
    const std::size_t made = join(leaves, at_owners ? alices : half_of(leaves.size()));
    graph_->nodes[made].is_alices = alice_owns_root(tree_, graph_->length);
    return made;
  }

 private:
  using Leaves = std::span<const std::size_t>;

  [[nodiscard]] std::size_t half_of(std::size_t count) const {
    return (count + (shape_ == TreeShape::right_heavy ? 0 : 1)) / 2;
  }

  /// A node is its children's owner's, or the root's if they differ.
  std::size_t join(Leaves leaves, std::size_t on_the_left) {
    if (leaves.size() == 1) return leaves[0];
    const std::size_t parent = graph_->nodes.size();
    graph_->nodes.emplace_back();
    const bool left = attach(parent, leaves.first(on_the_left));
    const bool right = attach(parent, leaves.subspan(on_the_left));
    graph_->nodes[parent].is_alices = left == right ? left : alice_owns_root(tree_, graph_->length);
    return parent;
  }

  /// Returns whether the new child is Alice's.
  bool attach(std::size_t parent, Leaves leaves) {
    const std::size_t child = join(leaves, half_of(leaves.size()));
    const std::size_t length = graph_->length;
    graph_->nodes[parent].down.push_back(graph_->links.size());
    graph_->nodes[child].up.push_back(graph_->links.size());
    graph_->links.push_back(
        {parent, child, tree_,
         std::ranges::any_of(leaves, [&](std::size_t leaf) { return leaf / length + 1 == tree_; }),
         std::ranges::any_of(leaves,
                             [&](std::size_t leaf) { return leaf % length + 1 == tree_; })});
    return graph_->nodes[child].is_alices;
  }

  CongestGraph* graph_;
  std::size_t tree_;
  TreeShape shape_;
};

}  // namespace

CongestGraph::CongestGraph(std::size_t positions, TreeShape shape) : length(positions) {
  for (std::size_t i = 1; i <= length; ++i) {
    for (std::size_t j = 1; j <= length; ++j) nodes.push_back({alice_owns_leaf(i, j, length)});
  }
  for (std::size_t i = 1; i <= length; ++i) roots.push_back(TreeBuilder(*this, i, shape).root());
}

std::size_t CongestGraph::cut_size() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(links, [&](const Link& link) { return is_cut(link); }));
}

std::size_t CongestGraph::largest_degree() const {
  std::size_t largest = 0;
  for (const Node& node : nodes) largest = std::max(largest, node.down.size() + node.up.size());
  return largest;
}

}  // namespace attest
