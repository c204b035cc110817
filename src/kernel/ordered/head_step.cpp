// A head. A row's output follows from its list of terms, and recent lists keep theirs.
#include <array>

#include "kernel/ordered/head_terms.hpp"

namespace attest::ordered {
namespace {

/// Terms cost little to find again, unlike cells, so they are dropped on their own.
constexpr std::size_t kMostTermBytes = std::size_t{4} << 20U;
constexpr unsigned kKeptBits = 10;
constexpr std::uint64_t kTurnsBetweenWeighings = 16;

template <class Accumulator>
class HeadStep final : public OrderedStep {
 public:
  HeadStep(Workbench& bench, Wire wire, const Accumulator& empty)
      : bench_(&bench),
        wire_(wire),
        head_(&bench.pass->model().get<step::Attend>(wire)),
        sees_all_(head_->masked_score || head_->mask.kind == Mask::Kind::all),
        has_short_lists_(head_->keys.size() == 1 && !bench.frame->weighted),
        runs_at_blank_(bench.runs_at_blank(wire)),
        empty_(empty),
        members_(bench.join(reads_of(bench.pass->network().steps[wire]).in_any_row,
                            reads_slots(*head_), reads_slots(*head_))),
        queries_(bench.join({head_->query}, reads_slots(*head_), reads_slots(*head_))),
        cells_(bench, wire),
        terms_(bench, *head_, cells_, drops_tiny_),
        output_(bench.pass->network().steps[wire].width) {}

  void run() override {
    find_members();
    if (++turn_ % kTurnsBetweenWeighings == 0 && terms_.bytes() > kMostTermBytes) drop_terms();
    const Id* const queries = queries_.update(bench_->frame->rows).ids.data();
    const std::size_t rows = bench_->frame->rows;
    const std::size_t blank_row = bench_->frame->blank_row;
    Column& own = bench_->columns[wire_];
    bench_->begin(own);
    for (;;) {
      for (std::size_t row = 0; row < rows; ++row) own.set(row, output_of(row, queries[row]));
      if (runs_at_blank_) own.set_blank(output_of(blank_row, queries[blank_row]));
      if (!terms_.needs_tiny()) return;
      keep_tiny_terms();
    }
  }

  /// The terms and the lists do not grow with the number of inputs, and are not counted.
  [[nodiscard]] std::size_t bytes() const override {
    return members_.bytes() + queries_.bytes() + cells_.bytes() + by_query_.size() * sizeof(Answer);
  }

 private:
  struct Answer {
    Id output = kNoId;
    std::uint64_t turn = 0;
  };
  /// A list that was confirmed. A term belongs to one top, so an equal list is confirmed too.
  struct alignas(64) Kept {
    Id size = kNoId;
    Id output = kNoId;
    std::array<Id, 14> terms{};
  };
  /// Of the member at one place.
  struct Swap {
    Id before;
    Id now;
  };
  struct Share {
    double weight;
    double count;
    const double* value;
  };

  [[gnu::noinline]] void drop_terms() {
    terms_ = HeadTerms(*bench_, *head_, cells_, drops_tiny_);
    terms_.allow_members(member_count_);
    std::ranges::fill(kept_, Kept());
    follows_ = false;
  }

  [[gnu::noinline]] void keep_tiny_terms() {
    drops_tiny_ = false;
    drop_terms();
    ++turn_;
  }

  void find_members() {
    const Frame& frame = *bench_->frame;
    const std::size_t count = frame.rows + (frame.has_blank ? 1 : 0);
    const Column& members = members_.update(frame.rows);
    const bool is_anew = all_.size() != count || frame.first_changed == 0;
    if (is_anew) resize(count);
    follows_ = has_short_lists_ && !is_anew;
    swaps_.clear();
    const auto find = [&](std::size_t place, std::size_t row) __attribute__((always_inline)) {
      if (all_[place].member != members.ids[row])
        swaps_.push_back({all_[place].member, members.ids[row]});
      all_[place] = {static_cast<Id>(row), members.ids[row], frame.counts[row]};
      if (members.ids[row] >= member_count_) allow_members(members.ids[row] + 1);
    };
    const std::size_t first =
        is_anew ? 0
                : std::min(members.change.first, frame.weighted ? frame.first_changed : frame.rows);
    for (std::size_t row = first; row < frame.rows; ++row) find(row, row);
    if (frame.has_blank && (is_anew || members.change.at_blank)) find(frame.rows, frame.blank_row);
  }

  [[gnu::noinline]] void resize(std::size_t rows) {
    all_.resize(rows);
    std::size_t cells = 1;
    for (std::size_t k = 0; k < head_->keys.size(); ++k) cells *= rows;
    if (drops_tiny_ && cells > HeadTerms::kMostTinyTerms) keep_tiny_terms();
    listed_.resize(cells);
    counts_.resize(cells, 1);
    shares_.resize(cells);
  }

  [[gnu::noinline]] void allow_members(std::size_t count) {
    member_count_ = count;
    cells_.allow_members(count);
    terms_.allow_members(count);
  }

  [[gnu::always_inline]] Id output_of(std::size_t row, Id query) {
    if (!sees_all_) return attend_to_visible(row, query);
    if (query >= by_query_.size()) by_query_.resize(query + 1);
    Answer& answer = by_query_[query];
    if (answer.turn == turn_) return answer.output;
    if (!follows_ || answer.turn + 1 != turn_ || terms_changed(query)) {
      answer.output = attend(row, query, all_);
    }
    answer.turn = turn_;
    return answer.output;
  }

  /// Since the last input, at which the query's guess was confirmed.
  [[gnu::always_inline]] bool terms_changed(Id query) {
    const Id* const line = terms_.line(query);
    Id differences = 0;
    for (const Swap& swap : swaps_) differences |= line[swap.before] ^ line[swap.now];
    return differences != 0;
  }

  [[gnu::noinline]] Id attend_to_visible(std::size_t row, Id query) {
    visible_.clear();
    for (const Seen& key : all_) {
      if (sees(head_->mask, bench_->slot(row), bench_->slot(key.row))) visible_.push_back(key);
    }
    return visible_.empty() ? weighted_sum({}, 1) : attend(row, query, visible_);
  }

  [[gnu::noinline]] Id attend(std::size_t row, Id query, std::span<const Seen> seen) {
    if (!has_short_lists_) return by_any_list(row, query, seen);
    for (;;) {
      const std::span<const Id> listed = list<true>(query, seen);
      std::uint64_t hash = 0;
      for (const Id term : listed) hash = (hash + term) * kHashMultiplier;
      Kept& kept = kept_[hash >> (64 - kKeptBits)];
      if (kept.size == listed.size()) {
        Id differences = 0;
        for (std::size_t k = 0; k < listed.size(); ++k) differences |= listed[k] ^ kept.terms[k];
        if (differences == 0) return kept.output;
      }
      if (terms_.confirms(listed, row, query, seen)) return renew(kept, listed);
    }
  }

  [[gnu::noinline]] Id by_any_list(std::size_t row, Id query, std::span<const Seen> seen) {
    std::span<const Id> listed = list<false>(query, seen);
    while (!terms_.confirms(listed, row, query, seen)) listed = list<false>(query, seen);
    if (bench_->frame->weighted) {
      double* end = counts_.data();
      terms_.for_each<false>(query, seen, [&](Id term, double count) {
        if (term != HeadTerms::kZero) *end++ = count;
      });
    }
    return output_for(listed);
  }

  template <bool kIsOfPairs>
  [[gnu::always_inline]] std::span<const Id> list(Id query, std::span<const Seen> seen) {
    Id* const terms = listed_.data();
    std::size_t size = 0;
    terms_.for_each<kIsOfPairs>(
        query, seen, [&](Id term, double /*count*/) __attribute__((always_inline)) {
          terms[size] = term;
          size += term != HeadTerms::kZero ? 1 : 0;
        });
    return {terms, size};
  }

  [[gnu::noinline]] Id renew(Kept& kept, std::span<const Id> listed) {
    const Id output = output_for(listed);
    if (listed.size() > kept.terms.size()) return output;
    kept = {static_cast<Id>(listed.size()), output};
    std::ranges::copy(listed, kept.terms.begin());
    return output;
  }

  [[gnu::noinline, gnu::flatten]] Id output_for(std::span<const Id> listed) {
    const Select select = head_->select;
    std::size_t first = 0;
    std::size_t end = listed.size();
    if (select == Select::leftmost) end = 1;
    if (select == Select::rightmost) first = end - 1;
    Accumulator denominator = empty_;
    std::size_t live = 0;
    for (std::size_t k = first; k < end; ++k) {
      const Term& term = terms_[listed[k]];
      shares_[live] = {term.term, counts_[k], cells_.value(term.cell)};
      live += term.is_live ? 1 : 0;
    }
    const std::span<Share> shares(shares_.data(), live);
    if (select == Select::linear) return weighted_sum(shares, 1);
    if (select != Select::softmax && live == 1 && shares[0].count == 1) {
      return bench_->pools[wire_].intern(shares[0].value);
    }
    for (std::size_t k = first; k < end; ++k) denominator.add(terms_[listed[k]].term, counts_[k]);
    return mean(shares, denominator.total());
  }

  /// Each weight is still a term.
  Id mean(std::span<Share> shares, double denominator) {
    if (denominator == 0) throw LeftOpen();
    const MachinePreset& preset = bench_->preset;
    const bool is_late = preset.softmax == Preset::Softmax::late;
    double term = 0;
    double weight = 0;
    for (Share& share : shares) {
      if (share.weight != term) {
        term = share.weight;
        weight = is_late ? term : empty_.quotient(term, denominator);
        if (preset.narrows_weights) weight = preset.weight.round(weight);
      }
      share.weight = weight;
    }
    return weighted_sum(shares, is_late ? empty_.quotient(1, denominator) : 1);
  }

  Id weighted_sum(std::span<const Share> shares, double factor) {
    for (const std::size_t d : cells_.used_coordinates()) {
      Accumulator sum = empty_;
      for (const Share& share : shares) {
        const double value = share.value[d];
        const bool is_bit = value * value == value;  // common, and the product is exact
        sum.add(is_bit ? share.weight * value : sum.product(share.weight, value), share.count);
      }
      const double total = sum.total();
      output_[d] = bench_->preset.stored.round(factor == 1 ? total : sum.product(total, factor));
    }
    return bench_->pools[wire_].intern(output_.data());
  }

  Workbench* bench_;
  Wire wire_;
  const StoredHead* head_;
  bool sees_all_;
  /// Only then do lists often recur.
  bool has_short_lists_;
  bool runs_at_blank_;
  Accumulator empty_;
  JoinedColumns members_;
  JoinedColumns queries_;
  std::size_t member_count_ = 0;
  HeadCells cells_;
  bool drops_tiny_ = std::is_same_v<Accumulator, SingleAccumulator>;
  HeadTerms terms_;
  std::vector<Kept> kept_ = std::vector<Kept>(1U << kKeptBits);  // by hash

  // Of the input, and then of the row, that is being worked on.
  std::uint64_t turn_ = 0;
  std::vector<Answer> by_query_;
  std::vector<Seen> all_;
  /// Whether these swaps are all that a query needs to know of the change from the last input.
  bool follows_ = false;
  std::vector<Swap> swaps_;
  std::vector<Seen> visible_;
  std::vector<Id> listed_;
  std::vector<double> counts_;
  std::vector<Share> shares_;
  std::vector<double> output_;
};

}  // namespace

std::unique_ptr<OrderedStep> make_head_step(Workbench& bench, Wire wire) {
  std::unique_ptr<OrderedStep> made;
  bench.preset.accumulate(true, [&]<class Accumulator>(const Accumulator& empty) {
    made = std::make_unique<HeadStep<Accumulator>>(bench, wire, empty);
  });
  return made;
}

}  // namespace attest::ordered
