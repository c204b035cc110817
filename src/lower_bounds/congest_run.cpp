// Lemma 25. Each root streams its query to its row of leaves, and its key and value to its column.
// A leaf that has all three sends up e^score and e^score·value, which the nodes above it add.
// The order of words on an edge is fixed, so their labels here would cost no bits.
#include "lower_bounds/congest_run.hpp"

#include <deque>

#include "model/forward_pass.hpp"
#include "model/structure.hpp"

namespace attest {
namespace {

/// Coefficients by exponent.
using SumWord = std::map<Rational, Rational>;

struct DownWord {
  bool is_query;
  Enclosure number;
};

class Network {
 public:
  Network(const CongestGraph& graph, const StoredModel& model, std::size_t head, const Input& input)
      : graph_(&graph),
        model_(&model),
        head_(&model.layers[0].heads[head]),
        input_(&input),
        store_(model.store),
        kappa_(head_->kappa),
        channels_(graph.links.size()),
        memories_(graph.nodes.size()) {}

  CongestRun run() {
    for (std::size_t i = 1; i <= graph_->length; ++i) {
      const Projection own = projection_at(i);
      for (const Enclosure& number : own.query) send_down(graph_->roots[i - 1], {true, number});
      for (const Values* part : {own.keys.data(), own.values.data()}) {
        for (const Enclosure& number : *part) send_down(graph_->roots[i - 1], {false, number});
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

  [[nodiscard]] Projection projection_at(std::size_t i) const {
    return project(*head_, model_->embed((*input_)[i - 1], i));
  }

  /// Every word leaves before any arrives, so none travels two edges in a round.
  bool play_round() {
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
    const std::size_t width = head_->query.rows.size();
    if (memory.query.size() + memory.key_and_value.size() <
        2 * width + head_->values[0].rows.size()) {
      return;
    }
    for (const std::size_t link : graph_->nodes[node].up) {
      if (graph_->links[link].serves_row) channels_[link].up = terms_at_leaf(node);
    }
  }

  /// The leaf v_ij knows i, j, the edges between them, and what it was sent.
  std::deque<SumWord> terms_at_leaf(std::size_t leaf) {
    const std::size_t length = graph_->length;
    const std::size_t i = leaf / length + 1;
    const std::size_t j = leaf % length + 1;
    const Memory& memory = memories_[leaf];
    const auto value = memory.key_and_value.begin() + std::ssize(memory.query);
    const Projection key{
        {}, {{memory.key_and_value.begin(), value}}, {{value, memory.key_and_value.end()}}};
    std::deque<SumWord> terms(key.values[0].size() + 1);
    if (!is_visible(head_->mask, i, j)) return terms;
    Cell cell = plain_cell(*head_, {memory.query, {}, {}}, {&key});
    const auto bias = head_->age_bias.find(static_cast<long>(i) - static_cast<long>(j));
    if (bias != head_->age_bias.end()) cell.score = cell.score + bias->second;
    const Rational score = through_kappa(cell.score, [&](bool from_row) {
                             return from_row ? has_edge((*input_)[i - 1], j, length)
                                             : has_edge((*input_)[j - 1], i, length);
                           }).lower();
    terms[0][score] = 1;
    for (std::size_t d = 0; d < cell.value.size(); ++d) terms[d + 1][score] = cell.value[d].lower();
    return terms;
  }

  template <class HasEdge>
  Enclosure through_kappa(const Enclosure& score, const HasEdge& is_there) {
    if (!kappa_) return score;
    const Trouble trouble = kappa_->run([&](const Variable& variable) {
      if (variable.source == Source::score) return score;
      return Enclosure(is_there(variable.index == 0) ? 1 : 0);
    });
    return store_.outputs(*kappa_, trouble, "the output of kappa")[0];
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
    if (model_->blank) {
      const Projection blank = project(*head_, *model_->blank);
      Cell& cell = cells.emplace_back(plain_cell(*head_, projection_at(i), {&blank}));
      cell.score = through_kappa(cell.score, [](bool) { return false; });
    }
    return store_(rounded_softmax_mean(cells, store_.format()), head_->output_name);
  }

  const CongestGraph* graph_;
  const StoredModel* model_;
  const StoredHead* head_;
  const Input* input_;
  Store store_;
  std::optional<ExactMachine> kappa_;
  std::vector<Channel> channels_;
  std::vector<Memory> memories_;
  CongestRun result_;
};

}  // namespace

CongestRun run_as_messages(const CongestGraph& graph, const StoredModel& model, std::size_t head,
                           const Input& input) {
  return Network(graph, model, head, input).run();
}

}  // namespace attest
