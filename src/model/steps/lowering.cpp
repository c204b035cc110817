// What each part of a Model means, in steps. Every part is taken apart by a structured binding, so
// that a new field fails to compile here.
#include "model/steps/network.hpp"

namespace attest {
namespace {

class Lowering {
 public:
  explicit Lowering(const Embedding& embedding) {
    const auto& [table, blank] = embedding;
    // Its entries are constants, which are stored already.
    add(step::Embed<AsWritten>{&table, blank}, table[0][0].size(), Result::exact, "the embedding");
  }

  void add_layer(const Layer& layer) {
    const auto& [mixer, mlp] = layer;
    move_to({origin_.layer + 1});
    const Wire mixed = std::visit([&](const auto& each) { return add_mixer(each); }, mixer);
    if (mlp.empty()) return;
    add(step::Apply<AsWritten>{mixed, mlp}, mlp.size(), Result::stored, named("the MLP output"));
  }

  std::vector<Step> take_steps() { return std::move(steps_); }

 private:
  enum class Result { exact, stored };

  Wire add(Operation<AsWritten> operation, std::size_t width, Result result, std::string name) {
    steps_.push_back(
        {std::move(operation), width, result == Result::stored, origin_, std::move(name)});
    return steps_.size() - 1;
  }

  void move_to(StepOrigin origin) {
    origin_ = origin;
    of_origin_ = " of " + origin.str();
  }

  [[nodiscard]] std::string named(const char* part) const { return part + of_origin_; }

  Wire add_mixer(const Attention& attention) {
    const auto& [heads, residual] = attention;
    const Wire input = steps_.size() - 1;
    step::Sum sum;
    if (residual) sum.terms.push_back(input);
    for (const Head& head : heads) {
      move_to({origin_.layer, origin_.head.value_or(0) + 1});
      sum.terms.push_back(add_head(head, input));
    }
    move_to({origin_.layer});
    const std::size_t width = steps_[sum.terms.at(0)].width;
    return add(std::move(sum), width, Result::stored, named("the sum"));
  }

  Wire add_mixer(const Recurrence& recurrence) {
    const auto& [by_token, initial, blank] = recurrence;
    step::Recur<AsWritten> recur{{}, initial, blank};
    for (const Affine& map : by_token) recur.by_token.push_back(&map);
    return add(std::move(recur), initial.size(), Result::stored, named("the state"));
  }

  Wire add_head(const Head& head, Wire input) {
    const auto& [query, keys, values, scale, mask, age_bias, kappa] = head;
    const auto project = [&](const Affine& map, const char* part) {
      return add(step::Linear<AsWritten>{input, &map}, map.weights.size(), Result::exact,
                 named(part));
    };
    step::Attend<AsWritten> attend{
        project(query, "the query map"), {}, {}, scale, mask, age_bias, {}};
    for (const Affine& key : keys) attend.keys.push_back(project(key, "a key map"));
    for (const Affine& value : values) attend.values.push_back(project(value, "a value map"));
    if (kappa) attend.kappa = Vector{*kappa};
    const std::size_t width = steps_.back().width;
    return add(std::move(attend), width, Result::stored, named("the output"));
  }

  std::vector<Step> steps_;
  StepOrigin origin_;
  std::string of_origin_;
};

}  // namespace

Network lower(const Model& model) {
  const auto& [embedding, layers, readout, token_names, class_names] = model;
  Lowering lowering(embedding);
  for (const Layer& layer : layers) lowering.add_layer(layer);
  return network_of(lowering.take_steps(), readout);
}

}  // namespace attest
