// Lemma 25. Each root streams its query to its row of leaves, and its key and value to its column.
// A leaf that has all three sends up e^score and e^score·value, which the nodes above it add.
// The order of words on an edge is fixed, so their labels here would cost no bits.
#include "lower_bounds/congest_run.hpp"

#include <array>
#include <deque>

#include "model/block_pass.hpp"
#include "support/cancellation.hpp"

namespace attest {
namespace {

/// Coefficients by exponent.
using SumWord = std::map<Rational, Rational>;

struct DownWord {
  bool is_query;
  Enclosure number;
};

class Protocol {
 public:
  Protocol(const CongestGraph& graph, ForwardPass pass, const Input& input)
      : graph_(&graph),
        pass_(std::move(pass)),
        wire_(pass_.network().first_head()),
        head_(&pass_.model().get<step::Attend>(wire_)),
        input_(&input),
        channels_(graph.links.size()),
        memories_(graph.nodes.size()) {}

  CongestRun run() {
    for (std::size_t i = 1; i <= graph_->length; ++i) {
      const Wires own = projection_of(slot_at(i));
      for (const Enclosure& number : own[head_->query])
        send_down(graph_->roots[i - 1], {true, number});
      for (const Wire part : {head_->keys[0], head_->values[0]}) {
        for (const Enclosure& number : own[part]) send_down(graph_->roots[i - 1], {false, number});
      }
    }
    while (play_round()) ++result_.rounds;
    for (std::size_t i = 1; i <= graph_->length; ++i) result_.outputs.push_back(output_at(i));
    return result_;
  }

 private:
  struct Channel {
    std::deque<DownWord> down;
    std::deque<SumWord> up;
    /// Words that have arrived at the parent, and wait there for their sibling's.
    std::deque<SumWord> arrived;
  };

  struct Memory {
    Values query;
    Values key_and_value;
    std::vector<SumWord> totals;  // at a root
  };

  [[nodiscard]] Slot slot_at(std::size_t i) const { return {(*input_)[i - 1], i}; }

  Wires projection_of(const Slot& slot) {
    return project(pass_, wire_, pass_.model().embed(slot.token, slot.position));
  }

  /// Every word leaves before any arrives, so none travels two edges in a round.
  bool play_round() {
    mind_deadline();
    std::vector<std::pair<std::size_t, DownWord>> going_down;
    std::vector<std::pair<std::size_t, SumWord>> going_up;
    for (std::size_t link = 0; link < channels_.size(); ++link) {
      const auto take = [&](auto& queue, auto& in_flight) {
        if (queue.empty()) return;
        in_flight.emplace_back(link, std::move(queue.front()));
        queue.pop_front();
        if (graph_->is_cut(graph_->links[link])) ++result_.words_across_cut;
      };
      take(channels_[link].down, going_down);
      take(channels_[link].up, going_up);
    }
    for (const auto& [link, word] : going_down) receive(graph_->links[link].child, word);
    for (auto& [link, word] : going_up) {
      channels_[link].arrived.push_back(std::move(word));
      add_up(graph_->links[link].parent);
    }
    return !going_down.empty() || !going_up.empty();
  }

  void send_down(std::size_t node, const DownWord& word) {
    for (const std::size_t link : graph_->nodes[node].down) {
      const CongestGraph::Link& below = graph_->links[link];
      if (word.is_query ? below.serves_row : below.serves_column)
        channels_[link].down.push_back(word);
    }
  }

  void receive(std::size_t node, const DownWord& word) {
    if (!graph_->nodes[node].down.empty()) return send_down(node, word);
    Memory& memory = memories_[node];
    (word.is_query ? memory.query : memory.key_and_value).push_back(word.number);
    const std::vector<Step>& steps = pass_.network().steps;
    if (memory.query.size() + memory.key_and_value.size() <
        2 * steps[head_->query].width + steps[wire_].width) {
      return;
    }
    for (const std::size_t link : graph_->nodes[node].up) {
      if (graph_->links[link].serves_row) channels_[link].up = terms_at_leaf(node);
    }
  }

  /// The leaf v_ij knows i, j, the edges between them, and what it was sent.
  std::deque<SumWord> terms_at_leaf(std::size_t leaf) {
    const Memory& memory = memories_[leaf];
    const auto value = memory.key_and_value.begin() + std::ssize(memory.query);
    Wires received(wire_);
    received[head_->query] = memory.query;
    received[head_->keys[0]] = {memory.key_and_value.begin(), value};
    received[head_->values[0]] = {value, memory.key_and_value.end()};
    // Of the two tokens, a cell reads only those edges.
    const Row row{slot_at(leaf / graph_->length + 1), 1, &received};
    const Row key{slot_at(leaf % graph_->length + 1), 1, &received};
    std::deque<SumWord> terms(received[head_->values[0]].size() + 1);
    if (!sees(head_->mask, row.slot, key.slot)) return terms;
    const Cell cell = pass_.cell(wire_, std::array{&row, &key});
    const Rational& score = cell.score.lower();
    terms[0][score] = 1;
    for (std::size_t d = 0; d < cell.value.size(); ++d) terms[d + 1][score] = cell.value[d].lower();
    return terms;
  }

  void add_up(std::size_t node) {
    std::vector<std::deque<SumWord>*> sources;
    for (const std::size_t link : graph_->nodes[node].down) {
      if (graph_->links[link].serves_row) sources.push_back(&channels_[link].arrived);
    }
    if (std::ranges::any_of(sources, [](auto* source) { return source->empty(); })) return;
    SumWord sum;
    for (auto* source : sources) {
      for (const auto& [exponent, coefficient] : source->front()) sum[exponent] += coefficient;
      source->pop_front();
    }
    const std::vector<std::size_t>& above = graph_->nodes[node].up;
    if (above.empty()) return memories_[node].totals.push_back(std::move(sum));
    channels_[above[0]].up.push_back(std::move(sum));
  }

  /// The blank is a constant, so the root adds its cell itself.
  Values output_at(std::size_t i) {
    const std::vector<SumWord>& totals = memories_[graph_->roots[i - 1]].totals;
    std::vector<Cell> cells;
    for (const auto& [score, count] : totals.at(0)) {
      Cell& cell = cells.emplace_back(Cell{Enclosure(score), {}, count});
      for (std::size_t d = 1; d < totals.size(); ++d)
        cell.value.emplace_back(totals[d].at(score) / count);
    }
    if (pass_.model().embedding().blank) {
      const Wires own = projection_of(slot_at(i));
      const Wires of_blank = projection_of({kBlank, 0});
      const Row row{slot_at(i), 1, &own};
      const Row blank{{kBlank, 0}, 1, &of_blank};
      cells.push_back(pass_.cell(wire_, std::array{&row, &blank}));
    }
    return pass_.stored_mean(wire_, cells);
  }

  const CongestGraph* graph_;
  ForwardPass pass_;
  Wire wire_;
  const StoredHead* head_;
  const Input* input_;
  std::vector<Channel> channels_;
  std::vector<Memory> memories_;
  CongestRun result_;
};

}  // namespace

CongestRun run_as_messages(const CongestGraph& graph, const ForwardPass& pass, const Input& input) {
  return Protocol(graph, pass, input).run();
}

}  // namespace attest
