// With value 1 on cells of tokens and 0 on cells with a blank, a row's attention output is
// S / (S + B), where S and B are their total weights. If the other tokens do not change B, it rises
// with S. Rounding keeps order, and the MLP is monotone. So a row is right on all inputs with a
// match if it is right at the least and the greatest S among them, and likewise on those without.
#include "check/bounds/bounds.hpp"

#include <fmt/format.h>

#include <cmath>

#include "check/bounds/monotone.hpp"
#include "model/structure.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

/// Order 3 keeps a few matrices over pairs of tokens.
constexpr std::size_t kMostTripleTokens = 2048;

std::optional<std::string> structural_obstacle(const Claim& claim, const Options& options) {
  if (auto reason = why_order_matters(claim)) return reason;
  const Model& model = claim.model;
  const Shape shape = shape_of(model);
  const auto* exists = std::get_if<Exists>(&claim.task.rule);
  if (options.count) return "it cannot count failures";
  if (shape.depth != 1 || shape.heads != 1) return "it needs one layer with one head";
  if (shape.residual) return "the layer has a residual";
  if (shape.order > 3 || exists == nullptr || exists->arity + 1 != shape.order) {
    return "it needs a head of order 2 or 3, and a task that asks for one matching token a key";
  }
  if (shape.order == 3 && model.embedding.alphabet() > kMostTripleTokens) {
    return "at order 3 it takes at most " + std::to_string(kMostTripleTokens) + " tokens";
  }
  if (has_promise(claim.task)) return "the task has a promise";
  if (!model.embedding.blank) return "the model has no blank token";
  if (shape.value_width != 1 || model.readout != Readout::value) {
    return "the head and the model must each output one number";
  }
  return {};
}

/// At order 3, whether a cell of the blank and a token scores the same for every token.
bool mixed_cells_are_alike(const StoredModel& model) {
  const std::vector<StoredAffine>& keys = model.layers[0].heads[0].keys;
  for (std::size_t side = 0; side < 2; ++side) {
    const Values blank = keys[side].image(*model.blank);
    const Values first = keys[1 - side].image(model.embedding[0][0]);
    for (const Values& token : model.embedding[0]) {
      const Values key = keys[1 - side].image(token);
      for (std::size_t d = 0; d < key.size(); ++d) {
        if (blank[d] != Enclosure() && !(key[d].is_point() && key[d] == first[d])) return false;
      }
    }
  }
  return true;
}

std::optional<std::string> numeric_obstacle(Evaluator& evaluator) {
  const ForwardPass* pass = evaluator.first_pass();
  if (pass == nullptr) return "a constant cannot be stored";
  const StoredModel& model = pass->model();
  const StoredLayer& layer = model.layers[0];
  if (layer.mlp && !is_provably_monotone(*layer.mlp)) return "the MLP is not provably monotone";
  const auto has_value = [&](const Values& stream, const Enclosure& value) {
    return std::ranges::all_of(layer.heads[0].values, [&](const StoredAffine& map) {
      return map.image(stream)[0] == value;
    });
  };
  const Enclosure one(1);
  if (!has_value(*model.blank, Enclosure()) ||
      !std::ranges::all_of(model.embedding[0],
                           [&](auto& token) { return has_value(token, one); })) {
    return "the stored value must be 1 for every token and 0 for the blank";
  }
  if (layer.heads[0].keys.size() == 2 && !mixed_cells_are_alike(model)) {
    return "a cell of the blank and a token must score the same for every token";
  }
  return {};
}

CheckResult scan_rows(Evaluator& evaluator, double steps_each, const Options& options,
                      const std::string& variant,
                      std::function<std::unique_ptr<Cursor>()> make_cursor) {
  const Claim& claim = evaluator.claim();
  const std::size_t alphabet = claim.model.embedding.alphabet();
  const Scan scan{alphabet, steps_each, stopping_rule(evaluator.format(), options),
                  std::move(make_cursor),
                  scan_name(Method::bounds, evaluator.format(), options) + variant};
  return scan_inputs(evaluator, scan, {alphabet, *claim.task.length}, options);
}

/// A row that is hard to decide must not hold up one that plainly fails, so all get a brief look
/// first.
CheckResult run_triples(Evaluator& evaluator, double steps_each, const Options& options) {
  constexpr std::size_t kBranchesInFirstLook = 300;
  const bool is_a_try =
      evaluator.format().kind() == Format::Kind::fixed_onward;  // the next F may be easier
  const std::size_t most =
      is_a_try ? std::min(options.max_states, 30 * kBranchesInFirstLook) : options.max_states;
  for (std::size_t branches = kBranchesInFirstLook;; branches *= 30) {
    branches = std::min(branches, most);
    CheckResult result =
        scan_rows(evaluator, steps_each, options, fmt::format(" within {} branches", branches),
                  [&] { return make_triple_cursor(evaluator, options, branches); });
    if (result.verdict != Verdict::undecided || result.limit == kTimeLimitMessage) return result;
    if (branches < most) continue;
    result.limit = fmt::format(
        "bounds left a row open, at a near tie or after {} branches; raise --max-states or "
        "--working-bits, or use --method multisets",
        most);
    return result;
  }
}

}  // namespace

Plan plan_bounds(Evaluator& evaluator, const Options& options) {
  const Claim& claim = evaluator.claim();
  if (auto reason = structural_obstacle(claim, options)) return {Method::bounds, reason};
  if (auto reason = numeric_obstacle(evaluator)) return {Method::bounds, reason};
  const std::size_t alphabet = claim.model.embedding.alphabet();
  const bool has_triples = shape_of(claim.model).order == 3;
  const auto tokens = static_cast<double>(alphabet);
  const double each = has_triples ? 200 * tokens * tokens + 200'000 : 30 * tokens + 80'000;
  const auto run = [=, &evaluator, &options] {
    if (has_triples) return run_triples(evaluator, each, options);
    return scan_rows(evaluator, each, options, "", [&] { return make_pair_cursor(evaluator); });
  };
  return {Method::bounds,
          {},
          "the extreme inputs of " + std::to_string(alphabet) + " tokens",
          std::log10(tokens * each),
          run};
}

}  // namespace attest
