#include "model/stored_model.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "model/structure.hpp"

namespace attest {
namespace {

class ConstantStore {
 public:
  explicit ConstantStore(Store& store) : store_(&store) {}

  /// Constants are often shared, such as one position's cosine among all tokens.
  const Enclosure& number(const Expr& constant, const std::string& what) {
    auto found = known_.find(&ExprNode::of(constant));
    if (found == known_.end()) {
      found = known_.emplace(&ExprNode::of(constant), store_->constant(constant, what)).first;
    }
    return found->second;
  }

  Values vector(const Vector& constants, const std::string& what) {
    Values values;
    values.reserve(constants.size());
    for (const Expr& constant : constants) values.push_back(number(constant, what));
    return values;
  }

  StoredAffine affine(const Affine& map, const std::string& place) {
    const std::string what = "a weight in " + place;
    StoredAffine stored;
    for (std::size_t i = 0; i < map.weights.size(); ++i) {
      StoredAffine::Row& row = stored.rows.emplace_back();
      if (!map.bias.empty()) row.bias = number(map.bias[i], what);
      for (std::size_t j = 0; j < map.weights[i].size(); ++j) {
        const Enclosure& weight = number(map.weights[i][j], what);
        if (!weight.is_point() || weight.lower() != 0) row.terms.push_back({j, weight});
      }
    }
    return stored;
  }

  StoredHead head(const Head& given, const std::string& place) {
    StoredHead stored;
    stored.query = affine(given.query, "the query map of " + place);
    for (const Affine& key : given.keys)
      stored.keys.push_back(affine(key, "a key map of " + place));
    for (const Affine& value : given.values) {
      stored.values.push_back(affine(value, "a value map of " + place));
    }
    stored.scale = number(given.scale, "the scale of " + place);
    stored.mask = given.mask;
    for (const auto& [age, bias] : given.age_bias) {
      stored.age_bias[age] = number(bias, "an age bias of " + place);
    }
    if (given.kappa) stored.kappa = make_machine({*given.kappa}, store_->working_bits());
    stored.output_name = "the output of " + place;
    return stored;
  }

  StoredRecurrence recurrence(const Recurrence& given, const std::string& place) {
    StoredRecurrence stored;
    for (const Affine& step : given.steps) stored.steps.push_back(affine(step, place));
    stored.initial = vector(given.initial, "the initial state of " + place);
    stored.blank = vector(given.blank, "the blank's state in " + place);
    stored.blank.resize(stored.initial.size());
    return stored;
  }

  StoredLayer layer(const Layer& given, std::size_t input_width, const std::string& place) {
    StoredLayer stored;
    stored.mixed_width = mixed_width(given, input_width);
    if (const auto* attention = std::get_if<Attention>(&given.mixer)) {
      for (const Head& each : attention->heads) {
        stored.heads.push_back(
            head(each, fmt::format("{}, head {}", place, stored.heads.size() + 1)));
      }
      stored.residual = attention->residual;
      stored.sum_name = "the sum of " + place;
    } else {
      stored.recurrence = recurrence(std::get<Recurrence>(given.mixer), place);
      stored.sum_name = "the state of " + place;
    }
    if (!given.mlp.empty()) stored.mlp = make_machine(given.mlp, store_->working_bits());
    stored.mlp_name = "the MLP output of " + place;
    return stored;
  }

 private:
  Store* store_;
  std::unordered_map<const ExprNode*, Enclosure> known_;
};

}  // namespace

StoredAffine StoredHead::query_and_keys() const {
  StoredAffine stacked = query;
  for (const StoredAffine& key : keys) {
    stacked.rows.insert(stacked.rows.end(), key.rows.begin(), key.rows.end());
  }
  return stacked;
}

StoredModel::StoredModel(const Model& model, const Format& format, long working_bits)
    : store(format, working_bits), readout(model.readout) {
  ConstantStore constants(store);
  const std::string what = "a number in the embedding";
  for (const auto& at_position : model.embedding.table) {
    auto& stored = embedding.emplace_back();
    for (const Vector& vector : at_position) stored.push_back(constants.vector(vector, what));
  }
  if (model.embedding.blank) blank = constants.vector(*model.embedding.blank, what);
  std::size_t width = embedding[0][0].size();
  for (const Layer& layer : model.layers) {
    layers.push_back(constants.layer(layer, width, fmt::format("layer {}", layers.size() + 1)));
    width = output_width(layer, width);
  }
}

const Values& StoredModel::embed(Token token, std::size_t position) const {
  if (token == kBlank) return *blank;
  return embedding[embedding.size() == 1 ? 0 : position - 1][token - 1];
}

}  // namespace attest
