// Numbers are put over one denominator, so that a score is a sum of integer products.
#include "model/stored_unit.hpp"

#include "model/facts/facts.hpp"
#include "model/validate.hpp"
#include "support/cancellation.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

StoredUnit::Scores over_one_denominator(const Values& values) {
  StoredUnit::Scores scaled{{}, {}, 1};
  auto* common = scaled.denominator.backend().data();
  bool all_known = true;
  for (const Enclosure& value : values) {
    mpz_lcm(common, common, mpq_denref(value.lower().backend().data()));
    if (value.is_point()) continue;
    mpz_lcm(common, common, mpq_denref(value.upper().backend().data()));
    all_known = false;
  }
  const auto lifted = [&](const Rational& end) {
    Integer units;
    mpz_divexact(units.backend().data(), common, mpq_denref(end.backend().data()));
    mpz_mul(units.backend().data(), units.backend().data(), mpq_numref(end.backend().data()));
    return units;
  };
  for (const Enclosure& value : values) {
    if (all_known) {
      scaled.centres.push_back(lifted(value.lower()));
    } else {
      scaled.centres.push_back(lifted(value.upper()) + lifted(value.lower()));
      scaled.radii.push_back(lifted(value.upper()) - lifted(value.lower()));
    }
  }
  if (!all_known) scaled.denominator *= 2;
  return scaled;
}

void add_product(Integer& sum, const Integer& a, const Integer& b) {
  mpz_addmul(sum.backend().data(), a.backend().data(), b.backend().data());
}

/// Empty unless all are exact and below 2^56, so that 2^14 products of two add up within 128 bits.
std::vector<long> as_words(const StoredUnit::Scores& numbers) {
  std::vector<long> words;
  for (const Integer& number : numbers.centres) {
    if (!numbers.radii.empty() || mpz_sizeinbase(number.backend().data(), 2) > 56) return {};
    words.push_back(mpz_get_si(number.backend().data()));
  }
  return words;
}

void set_to_product(Integer& result, const std::vector<long>& query, const long* key) {
  __extension__ __int128 sum = 0;
  for (const long entry : query) sum += __extension__ static_cast<__int128>(entry) * *key++;
  result = static_cast<long>(sum >> 64);
  result <<= 64;
  result += static_cast<unsigned long>(sum);
}

}  // namespace

Values StoredUnit::Scores::enclosures() const {
  Values values;
  for (std::size_t j = 0; j < centres.size(); ++j) {
    const Integer radius = radii.empty() ? Integer(0) : radii[j];
    values.emplace_back(Rational(centres[j] - radius, denominator),
                        Rational(centres[j] + radius, denominator));
  }
  return values;
}

StoredUnit::StoredUnit(const AveragingUnit& unit, const Arithmetic& arithmetic)
    : unit_(&unit), calculator_(make_calculator(arithmetic, kDefaultWorkingBits)) {
  ensure(static_cast<bool>(facts_of(unit, arithmetic).has_extreme_inputs),
         "a unit's scores are exact sums, and this arithmetic rounds them");
  calculator_->store(Enclosure(1), "the value map's weight");
  Values coordinates;
  for (const auto& key : unit.keys) {
    mind_deadline();
    for (const Rational& entry : key)
      coordinates.push_back(calculator_->store(Enclosure(entry), "a key entry"));
  }
  keys_ = over_one_denominator(coordinates);
  if (unit.keys[0].size() <= 1U << 14U) key_words_ = as_words(keys_);
}

const StoredUnit::Scores& StoredUnit::scores(const Subset& subset) {
  mind_deadline();
  const std::vector<Rational> exact = query_of(*unit_, subset);
  const std::size_t width = unit_->keys[0].size();
  const Scores query = over_one_denominator(
      calculator_->store_each(Values(exact.begin(), exact.end()), "a query entry"));
  const std::size_t length = unit_->keys.size();
  scores_.denominator = query.denominator * keys_.denominator;
  scores_.centres.resize(length);
  scores_.radii.assign(query.radii.empty() && keys_.radii.empty() ? 0 : length, 0);
  const std::vector<long> query_words = key_words_.empty() ? std::vector<long>() : as_words(query);
  for (std::size_t j = 0; j < length; ++j) {
    if (!query_words.empty()) {
      set_to_product(scores_.centres[j], query_words, &key_words_[j * width]);
      continue;
    }
    scores_.centres[j] = 0;
    for (std::size_t d = 0; d < width; ++d) {
      const std::size_t k = j * width + d;
      add_product(scores_.centres[j], query.centres[d], keys_.centres[k]);
      if (!query.radii.empty())
        add_product(scores_.radii[j], query.radii[d], abs(keys_.centres[k]));
      if (keys_.radii.empty()) continue;
      add_product(scores_.radii[j], abs(query.centres[d]), keys_.radii[k]);
      if (!query.radii.empty()) add_product(scores_.radii[j], query.radii[d], keys_.radii[k]);
    }
  }
  return scores_;
}

}  // namespace attest
