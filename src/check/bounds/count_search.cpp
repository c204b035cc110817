// With n = m + r, where m is the box's least counts, S = mᵀWm + Σ_v r_v·(2(Wm)_v + (Wr)_v).
// Bounding each (Wr)_v on its own leaves a linear problem, which a greedy choice solves.
//
// Moving tokens between t and u changes S with the curvature W_tt + W_uu − 2W_tu. Where that is at
// least 0, one end of the move is as heavy as any point on it. So some heaviest input has free
// tokens of at most one of the two kinds, and likewise a lightest where it is at most 0. The move
// adds no kind of token, so it brings in no forbidden pair.
#include "check/bounds/count_search.hpp"

#include <numeric>

namespace attest {
namespace {

/// Keeps 0·∞ out of the sums.
double times_count(double count, double weight) { return count > 0 ? count * weight : 0; }

}  // namespace

CountSearch::CountSearch(const ByPair<FastInterval>& weights, bool heavy,
                         const ByPair<std::uint8_t>* forbidden)
    : intervals_(&weights),
      heavy_(heavy),
      forbidden_(forbidden),
      size_(weights.size()),
      weights_(size_, std::vector<double>(size_)),
      extreme_(heavy ? 0 : kInfinity) {
  for (std::size_t t = 0; t < size_; ++t) {
    for (std::size_t u = 0; u < size_; ++u) {
      // Outside these limits an end only loosens, so that no product overflows or underflows.
      const double lower =
          weights[t][u].lower() < 0x1p-900 ? 0 : std::min(weights[t][u].lower(), 0x1p880);
      weights_[t][u] = heavy ? std::max(weights[t][u].upper(), 0x1p-900) : lower;
      if (forbidden != nullptr && (*forbidden)[t][u] != 0) continue;
      extreme_ = heavy ? std::max(extreme_, weights_[t][u]) : std::min(extreme_, weights_[t][u]);
    }
  }
}

void CountSearch::prepare() {
  const ByPair<FastInterval>& known = *intervals_;
  apart_.assign(size_, std::vector<std::uint8_t>(size_));
  ranked_.assign(size_, std::vector<std::uint32_t>(size_));
  for (std::size_t t = 0; t < size_; ++t) {
    for (std::size_t u = 0; u < size_; ++u) {
      const FastInterval ends = known[t][t] + known[u][u];
      const FastInterval middle = known[t][u] + known[t][u];
      const bool ends_suffice =
          heavy_ ? ends.lower() >= middle.upper() : ends.upper() <= middle.lower();
      const bool is_forbidden = forbidden_ != nullptr && (*forbidden_)[t][u] != 0;
      apart_[t][u] = is_forbidden || (t != u && ends_suffice) ? 1 : 0;
    }
    std::iota(ranked_[t].begin(), ranked_[t].end(), 0);
    std::ranges::stable_sort(
        ranked_[t], {}, [&](std::size_t u) { return heavy_ ? -weights_[t][u] : weights_[t][u]; });
  }
}

/// Returns whether the box can hold `spare` tokens. No sum that matters passes 2^53.
bool CountSearch::tighten(Box& box, double spare) const {
  const double free = spare - std::accumulate(box.least.begin(), box.least.end(), 0.0);
  double room = 0;
  for (std::size_t t = 0; t < size_; ++t) {
    box.most[t] = std::min(box.most[t], box.least[t] + free);
    if (box.most[t] < box.least[t]) return false;
    room = std::min(room + (box.most[t] - box.least[t]), free);
  }
  return room >= free;
}

double CountSearch::linear_part(std::size_t token, const Counts& fixed) const {
  double sum = 0;
  for (std::size_t u = 0; u < size_; ++u) sum += times_count(fixed[u], weights_[token][u]);
  return sum;
}

double CountSearch::fixed_part(const Counts& fixed) const {
  double sum = 0;
  for (std::size_t t = 0; t < size_; ++t) {
    if (fixed[t] > 0) sum += fixed[t] * linear_part(t, fixed);
  }
  return sum;
}

/// No term is negative, and each passes through fewer than 3·size + 8 roundings of 2^-53.
double CountSearch::outward(double sum) const {
  const double slack = 0x1p-50 * static_cast<double>(size_ + 4);
  return sum * (heavy_ ? 1 + slack : 1 - slack);
}

CountSearch::Bound CountSearch::bound(const Box& box, const Counts& fixed, double free) const {
  std::vector<std::pair<double, std::size_t>> gains;
  for (std::size_t v = 0; v < size_; ++v) {
    if (box.most[v] == box.least[v]) continue;
    double gain = 2 * linear_part(v, fixed);
    double left = free;
    for (auto w = ranked_[v].begin(); w != ranked_[v].end() && left > 0; ++w) {
      const double taken = apart_[v][*w] != 0 ? 0 : std::min(left, box.most[*w] - box.least[*w]);
      gain += times_count(taken, weights_[v][*w]);
      left -= taken;
    }
    gains.emplace_back(heavy_ ? -gain : gain, v);
  }
  std::ranges::sort(gains);
  Bound found{fixed_part(fixed)};
  for (const auto& [gain, token] : gains) {
    const double taken = std::min(free, box.most[token] - box.least[token]);
    found.value += times_count(taken, std::abs(gain));
    free -= taken;
    if (taken > found.share) std::tie(found.token, found.share) = std::pair(token, taken);
  }
  found.value = outward(found.value);
  return found;
}

/// The most extreme way to fill up with one token, or with two in halves. If any input fails, this
/// one usually does.
std::optional<Counts> CountSearch::likely_extreme(const Box& box, Counts fixed,
                                                  double spare) const {
  std::vector<double> alone(size_);
  for (std::size_t v = 0; v < size_; ++v)
    alone[v] = linear_part(v, fixed) + spare / 4 * weights_[v][v];
  std::optional<std::tuple<double, std::size_t, std::size_t>> best;
  for (std::size_t v = 0; v < size_; ++v) {
    for (std::size_t w = 0; w <= v; ++w) {
      if (box.most[v] == 0 || box.most[w] == 0 || apart_[v][w] != 0) continue;
      const double gain = alone[v] + alone[w] + spare / 2 * weights_[v][w];
      const std::tuple tried{heavy_ ? -gain : gain, v, w};
      if (!best || tried < *best) best = tried;
    }
  }
  if (!best) return {};
  fixed[std::get<1>(*best)] += std::ceil(spare / 2);
  fixed[std::get<2>(*best)] += std::floor(spare / 2);
  return fixed;
}

/// The half with more of the token goes on top, since the relaxed problem likes that token.
void CountSearch::split(Box box, const Bound& at, std::vector<Box>& stack) const {
  const std::size_t token = at.token;
  const bool is_absent = box.least[token] == 0;
  const double middle = is_absent ? 0 : std::floor((box.least[token] + box.most[token]) / 2);
  stack.emplace_back(box).most[token] = middle;
  box.least[token] = middle + 1;
  for (std::size_t other = 0; other < size_ && is_absent; ++other) {
    if (apart_[token][other] != 0) box.most[other] = 0;
  }
  stack.push_back(std::move(box));
}

CountSearch::Box CountSearch::whole_box(const std::vector<std::size_t>& forced,
                                        double spare) const {
  Box box{Counts(size_), Counts(size_, spare)};
  for (std::size_t t = 0; t < size_ && forbidden_ != nullptr; ++t) {
    const auto clashes = [&](std::size_t u) { return (*forbidden_)[t][u] != 0; };
    if (clashes(t) || std::ranges::any_of(forced, clashes)) box.most[t] = 0;
  }
  return box;
}

void CountSearch::run(const std::vector<std::size_t>& forced, double length, const Goal& goal) {
  Counts base(size_);
  for (const std::size_t token : forced) base[token] = 1;
  const double spare = length - std::accumulate(base.begin(), base.end(), 0.0);
  if (spare < 0) return;
  // Most rows are far from the threshold, and one of these is enough.
  const double rough =
      heavy_ ? length * length * extreme_ : std::max(fixed_part(base), length * length * extreme_);
  if (goal.settles(outward(rough))) return;

  if (apart_.empty()) prepare();
  std::vector stack{whole_box(forced, spare)};
  if (const auto likely = likely_extreme(stack[0], base, spare)) {
    if (!goal.settles(outward(fixed_part(*likely))) && !goal.visit(*likely)) return;
  }
  while (!stack.empty()) {
    Box box = std::move(stack.back());
    stack.pop_back();
    if (!tighten(box, spare)) continue;
    Counts fixed = base;
    for (std::size_t t = 0; t < size_; ++t) fixed[t] += box.least[t];
    const Bound found =
        bound(box, fixed, length - std::accumulate(fixed.begin(), fixed.end(), 0.0));
    if (goal.settles(found.value)) continue;
    if (!goal.may_branch()) return;
    if (found.share > 0) {
      split(std::move(box), found, stack);
    } else if (!goal.visit(fixed)) {
      return;
    }
  }
}

}  // namespace attest
