// With value 1 on tokens and 0 on the blank, a row's attention output is S / (S + e^blank), where
// S sums e^score over the tokens. It rises with S, rounding keeps order, and the MLP is monotone.
// So the row of token a is right on all inputs that hold a match for a if it is right on the
// lightest and the heaviest of them, and likewise for the inputs that hold none.
#include <array>
#include <cmath>

#include "check/kernel/fast_condition.hpp"
#include "check/method.hpp"
#include "check/monotone.hpp"
#include "model/readout.hpp"
#include "model/structure.hpp"

namespace attest {
namespace {

constexpr double kStepsPerScore = 30;
constexpr double kStepsPerExtremeInput = 20'000;

std::optional<std::string> structural_obstacle(const Claim& claim, const Options& options) {
  if (auto reason = why_order_matters(claim)) return reason;
  const Model& model = claim.model;
  const Shape shape = shape_of(model);
  const auto* exists = std::get_if<Exists>(&claim.task.rule);
  if (options.count) return "it cannot count failures";
  if (shape.depth != 1 || shape.heads != 1) return "it needs one layer with one head";
  if (shape.residual) return "the layer has a residual";
  if (shape.order != 2 || exists == nullptr || exists->arity != 1) {
    return "it needs a head of order 2 and a task that asks for one matching token";
  }
  if (has_promise(claim.task)) return "the task has a promise";
  if (!model.embedding.blank) return "the model has no blank token";
  if (shape.value_width != 1 || model.readout != Readout::value) {
    return "the head and the model must each output one number";
  }
  return {};
}

std::optional<std::string> numeric_obstacle(Evaluator& evaluator) {
  const ForwardPass* pass = evaluator.first_pass();
  if (pass == nullptr) return "a constant cannot be stored";
  const StoredModel& model = pass->model();
  const StoredLayer& layer = model.layers[0];
  if (layer.mlp && !is_provably_monotone(*layer.mlp)) return "the MLP is not provably monotone";
  const auto has_value = [&](const Values& stream, int value) {
    return layer.heads[0].values[0].image(stream)[0] == Enclosure(value);
  };
  const auto& tokens = model.embedding[0];
  if (!has_value(*model.blank, 0) || !std::all_of(tokens.begin(), tokens.end(), [&](auto& token) {
        return has_value(token, 1);
      })) {
    return "the stored value must be 1 for every token and 0 for the blank";
  }
  return {};
}

/// The scores of one row at a time, at one working precision.
class RowScores {
 public:
  explicit RowScores(const StoredModel& model) : head_(model.layers[0].heads.data()) {
    projections_.push_back(project(*head_, *model.blank));
    for (const Values& token : model.embedding[0]) projections_.push_back(project(*head_, token));
    for (const Projection& projection : projections_) {
      for (const Enclosure& entry : projection.keys[0]) fast_keys_.emplace_back(entry);
    }
    fast_scores_.resize(projections_.size());
  }

  void choose_row(Token row) {
    row_ = row;
    std::vector<FastInterval> query;
    for (const Enclosure& entry : projections_[row].query) query.emplace_back(entry * head_->scale);
    for (Token key = 1; key < projections_.size(); ++key) {
      FastInterval score;
      for (std::size_t d = 0; d < query.size(); ++d) {
        score = score + query[d] * fast_keys_[key * query.size() + d];
      }
      fast_scores_[key] = score;
    }
  }

  /// The least that the score of `key` can be, or the most.
  [[nodiscard]] Rational bound(Token key, bool heavy) const {
    const Enclosure score = plain_cell(*head_, projections_[row_], {&projections_[key]}).score;
    return heavy ? score.upper() : score.lower();
  }

  /// The first of `keys` with the most extreme bound. Doubles only rule keys out.
  [[nodiscard]] Token extreme(const std::vector<Token>& keys, bool heavy) const {
    const auto signed_score = [&](Token key) {
      return heavy ? fast_scores_[key] : FastInterval() - fast_scores_[key];
    };
    double surely_reached = -kInfinity;
    for (const Token key : keys)
      surely_reached = std::max(surely_reached, signed_score(key).lower());
    std::optional<std::pair<Token, Rational>> best;
    for (const Token key : keys) {
      if (signed_score(key).upper() < surely_reached) continue;
      const Rational reach = heavy ? bound(key, true) : -bound(key, false);
      if (!best || reach > best->second) best.emplace(key, reach);
    }
    return best->first;
  }

 private:
  const StoredHead* head_;
  std::vector<Projection> projections_;  // by token, with the blank at 0
  std::vector<FastInterval> fast_keys_;
  std::vector<FastInterval> fast_scores_;
  Token row_ = 1;
};

Runs sorted_and_merged(const Runs& runs) {
  std::map<Token, std::size_t> counts;
  for (const auto& [token, count] : runs) counts[token] += count;
  Runs merged;
  for (const auto& [token, count] : counts) {
    if (count > 0) merged.push_back({token, count});
  }
  return merged;
}

/// One case for each row token.
class BoundsCursor final : public Cursor {
 public:
  explicit BoundsCursor(Evaluator evaluator)
      : evaluator_(std::move(evaluator)),
        length_(*evaluator_.claim().task.length),
        all_(allowed_tokens(evaluator_.claim(), 1)),
        conditions_(fast_conditions(evaluator_, 0)),
        scores_(evaluator_.level_count()) {}

  void seek(std::uint64_t rank) override { row_ = rank + 1; }
  void advance() override { ++row_; }
  [[nodiscard]] Runs input() const override { return input_; }

  Outcome visit(Tally& tally) override {
    split_tokens();
    Outcome outcome = Outcome::open;
    for (std::size_t level = 0; level < scores_.size() && outcome == Outcome::open; ++level) {
      ForwardPass* pass = evaluator_.pass(level);
      if (pass == nullptr) continue;
      if (!scores_[level]) scores_[level].emplace(pass->model());
      scores_[level]->choose_row(row_);
      outcome = judge_row(*pass, *scores_[level], tally);
    }
    return outcome;
  }

 private:
  void split_tokens() {
    matching_.clear();
    others_.clear();
    for (const Token key : all_) {
      const std::array<Token, 2> tokens{row_, key};
      const bool matches =
          std::all_of(conditions_.begin(), conditions_.end(), [&](auto& condition) {
            return condition.holds(
                [&](const Variable& variable) { return tokens.at(variable.index); });
          });
      (matches ? matching_ : others_).push_back(key);
      if (key == row_) matches_itself_ = matches;
    }
  }

  /// Nothing if no input of this length holds the row's token with, or without, a match.
  [[nodiscard]] std::optional<Runs> extreme_input(const RowScores& scores, bool match,
                                                  bool heavy) const {
    if (match == matches_itself_) {
      return Runs{{row_, 1}, {scores.extreme(match ? all_ : others_, heavy), length_ - 1}};
    }
    if (!match || matching_.empty() || length_ == 1) return {};
    return Runs{{row_, 1},
                {scores.extreme(matching_, heavy), 1},
                {scores.extreme(all_, heavy), length_ - 2}};
  }

  /// In a rounded format this is the row's true output. Otherwise it bounds the true one.
  Outcome judge_extreme(ForwardPass& pass, const RowScores& scores, bool match, bool heavy) const {
    std::vector<Cell> cells{{Enclosure(scores.bound(kBlank, !heavy)), {Enclosure(0)}}};
    for (const auto& [token, count] : input_) {
      cells.push_back({Enclosure(scores.bound(token, heavy)), {Enclosure(1)}, count});
    }
    try {
      const Values mean = pass.store_mean(pass.model().layers[0].heads[0], cells);
      return judge_output(Readout::value, pass.combine(0, {}, {mean}), Output{match ? 1 : 0});
    } catch (const TooWide&) {
      return Outcome::open;
    } catch (const Faulted&) {
      return Outcome::wrong;
    }
  }

  Outcome judge_row(ForwardPass& pass, const RowScores& scores, Tally& tally) {
    Outcome outcome = Outcome::right;
    for (const bool match : {true, false}) {
      for (const bool heavy : {false, true}) {
        const auto extreme = extreme_input(scores, match, heavy);
        if (!extreme) continue;
        input_ = sorted_and_merged(*extreme);
        if (judge_extreme(pass, scores, match, heavy) == Outcome::right) continue;
        if (evaluator_.evaluate(input_).outcome == Outcome::wrong) return Outcome::wrong;
        outcome = Outcome::open;
      }
    }
    tally.integer_bits = std::max(tally.integer_bits, pass.integer_bits());
    return outcome;
  }

  Evaluator evaluator_;
  std::size_t length_;
  std::vector<Token> all_;
  std::vector<FastCondition> conditions_;
  std::vector<std::optional<RowScores>> scores_;  // by working precision
  Token row_ = 1;
  std::vector<Token> matching_;
  std::vector<Token> others_;
  bool matches_itself_ = false;
  Runs input_;
};

}  // namespace

Plan plan_bounds(Evaluator& evaluator, const Options& options) {
  const Claim& claim = evaluator.claim();
  if (auto reason = structural_obstacle(claim, options)) return {Method::bounds, reason};
  if (auto reason = numeric_obstacle(evaluator)) return {Method::bounds, reason};
  const std::size_t alphabet = claim.model.embedding.alphabet();
  const double each = kStepsPerScore * static_cast<double>(alphabet) + 4 * kStepsPerExtremeInput;
  const auto run = [=, &evaluator, &options] {
    const Scan scan{alphabet, each, stopping_rule(evaluator.format(), options),
                    [&] { return std::make_unique<BoundsCursor>(evaluator); }};
    return scan_inputs(evaluator, scan, {alphabet, *evaluator.claim().task.length}, options);
  };
  return {Method::bounds,
          {},
          "the extreme inputs of " + std::to_string(alphabet) + " tokens",
          std::log10(static_cast<double>(alphabet) * each),
          run};
}

}  // namespace attest
