// Order 3. An input with a match holds the row's token and some matching pair. An input without
// one holds no such pair.
#include "check/bounds/bounds.hpp"
#include "check/bounds/count_search.hpp"
#include "check/bounds/row_judge.hpp"
#include "model/structure.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

class TripleCursor final : public Cursor {
 public:
  TripleCursor(Evaluator evaluator, const Job& job, std::size_t most_branches)
      : evaluator_(std::move(evaluator)),
        job_(&job),
        most_branches_(most_branches),
        model_(&evaluator_.first_pass()->model()),
        size_(evaluator_.network().alphabet()),
        length_(static_cast<double>(*evaluator_.task().length)),
        projections_(fast_projections(*model_)),
        partners_(evaluator_),
        judge_(*model_),
        weights_(size_, FastValues(size_)),
        matches_(size_) {}

  void seek(std::uint64_t rank) override { row_ = rank; }
  void advance() override { ++row_; }
  [[nodiscard]] std::optional<Runs> input() const override {
    return outcome_ == Outcome::wrong ? std::optional(input_) : std::nullopt;
  }

  Outcome visit(Tally& tally) override {
    find_matches();
    weigh_cells();
    outcome_ = Outcome::right;
    input_.clear();
    for (const bool heavy : {true, false}) {
      if (outcome_ != Outcome::wrong) cover_misses(heavy);
      if (outcome_ != Outcome::wrong) cover_matches(!heavy);
    }
    ++(input_.empty() ? tally.workload.by_kernel : tally.workload.by_plain);
    tally.note_bits(judge_.integer_bits(), tally.rank);
    return outcome_;
  }

 private:
  void find_matches() {
    for (std::size_t t = 0; t < size_; ++t) {
      mind_deadline();
      matches_[t] = partners_.of(std::array{row_ + 1, t + 1});
    }
    for (std::size_t t = 0; t < size_; ++t) {
      for (std::size_t u = 0; u < t; ++u) {
        matches_[t][u] = matches_[u][t] = std::max(matches_[t][u], matches_[u][t]);
      }
    }
  }

  [[nodiscard]] FastInterval unscaled_score(Token first, Token second) const {
    const std::size_t width = projections_[0].size() / 3;
    const auto key = [&](std::size_t t) {
      return projections_[t == 0 ? first : second].data() + (t + 1) * width;
    };
    return scaled_score(FastOperations(), projections_[row_ + 1].data(), key, 2, width,
                        FastInterval(1));
  }

  /// Any shift of the scores is sound. This one keeps the blanks' weight near 1. It comes before
  /// the scale, since a double may hold a score of whole numbers exactly only until then.
  void weigh_cells() {
    const std::array of_blanks{unscaled_score(kBlank, kBlank), unscaled_score(kBlank, 1),
                               unscaled_score(1, kBlank)};
    const FastInterval top = std::ranges::max(
        of_blanks, {}, [&](const FastInterval& each) { return (each * scale_).upper(); });
    const double end = scale_.lower() < 0 ? top.lower() : top.upper();
    const FastInterval shift(std::isfinite(end) ? end : 0);
    const auto weight = [&](const FastInterval& score) {
      return fast_exp((score - shift) * scale_);
    };
    blanks_ = weight(of_blanks[0]) +
              FastInterval(length_) * (weight(of_blanks[1]) + weight(of_blanks[2]));
    for (std::size_t t = 0; t < size_; ++t) {
      mind_deadline();
      for (std::size_t u = 0; u <= t; ++u) {
        const FastInterval both =
            weight(unscaled_score(t + 1, u + 1)) + weight(unscaled_score(u + 1, t + 1));
        weights_[t][u] = weights_[u][t] = {product_of(both.lower(), 0.5).lower(),
                                           product_of(both.upper(), 0.5).upper()};
      }
    }
  }

  void cover_misses(bool heavy) {
    branches_ = 0;
    if (matches_[row_][row_] == 0)
      CountSearch(weights_, heavy, &matches_).run({row_}, length_, goal(false));
  }

  void cover_matches(bool heavy) {
    branches_ = 0;
    CountSearch search(weights_, heavy, nullptr);
    for (std::size_t t = 0; t < size_; ++t) {
      mind_deadline();
      for (std::size_t u = t; u < size_ && outcome_ != Outcome::wrong; ++u) {
        if (matches_[t][u] != 0) search.run({row_, t, u}, length_, goal(true));
      }
    }
  }

  CountSearch::Goal goal(bool match) {
    return {[this, match](double total) {
              return judge_.is_right(FastInterval(total), blanks_, match);
            },
            [this, match](const Counts& counts) { return try_input(counts, match); },
            [this] { return may_branch(); }};
  }

  bool may_branch() {
    require_time_left(job_->options);
    if (++branches_ > most_branches_) outcome_ = Outcome::open;
    return branches_ <= most_branches_;
  }

  bool try_input(const Counts& counts, bool match) {
    input_.clear();
    for (std::size_t t = 0; t < size_; ++t) {
      if (counts[t] > 0) input_.push_back({t + 1, static_cast<std::size_t>(counts[t])});
    }
    const bool may_refine = job_->effort == Effort::full;
    Outcome found = Outcome::open;
    for (std::size_t level = 0;
         may_refine && level < evaluator_.level_count() && found == Outcome::open; ++level) {
      ForwardPass* pass = evaluator_.pass(level);
      if (pass == nullptr) continue;
      found = judge_cells(*pass, cells_of_row(*pass), match);
      judge_.make_room(pass->integer_bits());
    }
    if (found == Outcome::right) return true;
    // Once an input is open the row cannot pass, and a search among near ties can be endless.
    outcome_ = found;
    return false;
  }

  [[nodiscard]] std::vector<Cell> cells_of_row(ForwardPass& pass) const {
    const Wires own = project_token(pass, row_ + 1);
    const Row row{{row_ + 1, 1}, 1, &own};
    std::deque<Wires> projected{project_token(pass, kBlank)};
    std::vector<Row> keys{{{kBlank, 0}, 1, &projected.back()}};
    for (const auto& [token, count] : input_) {
      keys.push_back({{token, 1}, count, &projected.emplace_back(project_token(pass, token))});
    }
    std::vector<Cell> cells;
    for (const Row& first : keys) {
      for (const Row& second : keys) {
        cells.push_back(pass.cell(pass.network().first_head(), std::array{&row, &first, &second}));
      }
    }
    return cells;
  }

  Evaluator evaluator_;
  const Job* job_;
  std::size_t most_branches_;
  const StoredModel* model_;
  std::size_t size_;
  double length_;
  FastInterval scale_{model_->get<step::Attend>(model_->network->first_head()).scale};
  std::vector<FastValues> projections_;
  Partners partners_;
  MeanJudge judge_;

  std::size_t row_ = 0;  // the row's token, less 1
  ByPair<FastInterval> weights_;
  ByPair<std::uint8_t> matches_;
  FastInterval blanks_;
  Outcome outcome_ = Outcome::right;
  std::size_t branches_ = 0;
  Runs input_;
};

}  // namespace

std::unique_ptr<Cursor> make_triple_cursor(const Evaluator& evaluator, const Job& job,
                                           std::size_t most_branches) {
  return std::make_unique<TripleCursor>(evaluator, job, most_branches);
}

}  // namespace attest
