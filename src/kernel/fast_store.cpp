#include "kernel/fast_store.hpp"

namespace attest {
namespace {

/// Past this, 2^F times a double could overflow. Rounding outward here encloses any finer format.
constexpr long kFinestGrid = 900;
constexpr long kFinestGridOfPoints = 36;

}  // namespace

FastAffine to_fast(const StoredAffine& map) {
  FastAffine fast;
  for (const StoredAffine::Row& row : map.rows) {
    fast.rows.push_back({{}, FastInterval(row.bias)});
    for (const auto& [column, weight] : row.terms) {
      fast.rows.back().terms.push_back({column, FastInterval(weight)});
    }
  }
  return fast;
}

FastStore::FastStore(const Store& store)
    : fraction_bits_(static_cast<int>(std::min(store.format().fraction_bits(), kFinestGrid))),
      least_exponent_(static_cast<int>(store.format().least_exponent())),
      scale_(std::ldexp(1, fraction_bits_)),
      unit_(std::ldexp(1, -fraction_bits_)),
      measures_bits_(store.format().kind() == Format::Kind::fixed),
      expects_points_(store.format().rounds() && fraction_bits_ <= kFinestGridOfPoints) {
  const Format& format = store.format();
  if (format.kind() == Format::Kind::floating) {
    rule_ = Rule::floating;
    ceiling_ = step_up(FastInterval(Enclosure(format.largest_float())).lower());
  } else if (measures_bits_ && format.fraction_bits() <= kFinestGrid) {
    rule_ = Rule::fixed;
  } else if (format.kind() != Format::Kind::exact) {
    rule_ = Rule::outward;
  }
  allow_integer_bits(store.integer_bits());
}

void FastStore::allow_integer_bits(long bits) {
  integer_bits_ = bits;
  if (measures_bits_) ceiling_ = std::ldexp(1, static_cast<int>(std::min(bits, 1023L)));
}

double FastStore::nearest_float(double x) const {
  if (x == 0 || !std::isfinite(x)) return x;
  const int last_place = std::max(std::ilogb(x), least_exponent_) - fraction_bits_;
  const double units = to_integer(std::ldexp(x, -last_place), Direction::nearest_even);
  return std::ldexp(units, last_place);
}

bool FastStore::store(FastValues& values) const {
  for (FastInterval& value : values) value = round(value);
  return std::all_of(values.begin(), values.end(), [&](auto& value) { return fits(value); });
}

bool FastStore::apply(std::optional<FastMachine>& mlp, FastValues& values) const {
  if (!mlp) return true;
  if (mlp->run([&](const Variable& variable) { return values[variable.index]; }) != Trouble::none) {
    return false;
  }
  values.resize(mlp->output_count());
  for (std::size_t d = 0; d < values.size(); ++d) values[d] = mlp->output(d);
  return store(values);
}

bool all_points(std::span<const FastInterval> values) {
  return std::all_of(values.begin(), values.end(), [](auto& value) { return value.is_point(); });
}

}  // namespace attest
