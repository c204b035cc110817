#include "kernel/settled_range.hpp"

#include <numeric>

namespace attest {

std::optional<FastInterval> settled_range(const StoredModel& model, std::size_t coordinate,
                                          const FastStore& store, const FastInterval& range,
                                          double output) {
  constexpr int kSeeds = 32;
  constexpr int kHalvings = 50;
  const Block& block = model.network->blocks->front();
  std::optional<FastMachine> mlp = fast_mlp(model, block);
  const auto settles = [&](double a, double b) {
    FastValues values(model.network->steps[block.mixer].width);
    values[coordinate] = {std::min(a, b), std::max(a, b)};
    return store.store(values) && store.apply(mlp, values) && values[0].is_point() &&
           values[0].lower() == output;
  };
  // The search may miss part of the answer, but it returns only an end that was proved.
  const auto reach = [&](double seed, double beyond) {
    if (settles(seed, beyond)) return beyond;
    double proved = seed;
    for (int step = 0; step < kHalvings; ++step) {
      const double middle = std::midpoint(proved, beyond);
      (settles(seed, middle) ? proved : beyond) = middle;
    }
    return proved;
  };
  std::optional<FastInterval> widest;
  double covered = -kInfinity;
  for (int k = 0; k <= kSeeds; ++k) {
    const double seed = std::lerp(range.lower(), range.upper(), static_cast<double>(k) / kSeeds);
    if (seed <= covered || !settles(seed, seed)) continue;
    const FastInterval found(reach(seed, range.lower()), reach(seed, range.upper()));
    covered = found.upper();
    if (!widest || found.upper() - found.lower() > widest->upper() - widest->lower())
      widest = found;
  }
  return widest;
}

}  // namespace attest
