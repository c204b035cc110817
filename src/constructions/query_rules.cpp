#include "constructions/query_rules.hpp"

#include <memory>
#include <mutex>
#include <numeric>

#include "numeric/linear_program.hpp"
#include "support/cancellation.hpp"

namespace attest {
namespace {

/// Only the part of w in the span of the keys matters. So the unknowns are w's products with a
/// basis among the keys, and then the leak.
class LeastLeak {
 public:
  explicit LeastLeak(const SignKeys& keys) : keys_(keys.rows()), in_basis_(keys.length()) {
    for (std::size_t j = 0; j < keys.length(); ++j) {
      mind_deadline();
      for (std::size_t k = 0; k < keys.length(); ++k)
        in_basis_[j].emplace_back(keys.product(j + 1, k + 1));
    }
    // The Gram matrix's columns depend on each other as the keys do.
    basis_ = reduce_rows(in_basis_);
    for (const std::size_t j : basis_) {
      RationalVector& row = inverse_gram_.emplace_back();
      for (const std::size_t k : basis_) row.emplace_back(keys.product(j + 1, k + 1));
      for (const std::size_t k : basis_) row.emplace_back(j == k ? 1 : 0);
    }
    reduce_rows(inverse_gram_);
  }

  std::optional<RationalVector> solve(const Subset& subset) {
    constexpr std::size_t kMostNumbersKept = 500'000;  // a search over F asks for each many times
    const std::scoped_lock lock(mutex_);
    if (const auto known = solved_.find(subset); known != solved_.end()) return known->second;
    auto solution = minimise(program_for(subset));
    if (solved_.size() * (basis_.size() + 4) < kMostNumbersKept) solved_[subset] = solution;
    return solution;
  }

  RationalVector query(const Subset& subset) {
    const RationalVector products = solve(subset).value();
    RationalVector query(keys_[0].size());
    for (std::size_t b = 0; b < basis_.size(); ++b) {
      const Rational share =
          std::inner_product(products.begin(), products.end() - 1,
                             inverse_gram_[b].begin() + std::ssize(basis_), Rational());
      for (std::size_t d = 0; d < query.size(); ++d) query[d] += share * keys_[basis_[b]][d];
    }
    return query;
  }

 private:
  /// constant + sign·⟨key, w⟩ + leak_weight·leak
  [[nodiscard]] RationalVector row(int constant, int sign, std::size_t key, int leak_weight) const {
    RationalVector entries{constant};
    for (std::size_t b = 0; b < basis_.size(); ++b) entries.push_back(sign * in_basis_[b][key]);
    entries.emplace_back(leak_weight);
    return entries;
  }

  [[nodiscard]] LinearProgram program_for(const Subset& subset) const {
    LinearProgram program{{row(0, 0, 0, 1)}, {}, RationalVector(basis_.size() + 1)};
    program.objective.back() = 1;
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      if (std::binary_search(subset.begin(), subset.end(), key + 1)) {
        program.equalities.push_back(row(-1, 1, key, 0));
      } else {
        program.inequalities.push_back(row(0, 1, key, 1));
        program.inequalities.push_back(row(0, -1, key, 1));
      }
    }
    return program;
  }

  RationalMatrix keys_;
  RationalMatrix in_basis_;  // column j writes key j in the basis
  std::vector<std::size_t> basis_;
  RationalMatrix inverse_gram_;  // to the right of an identity
  std::mutex mutex_;
  std::map<Subset, std::optional<RationalVector>> solved_;
};

}  // namespace

QueryRule least_norm_rule(const SignKeys& keys) {
  return {[keys](const Subset& subset) { return keys.least_norm_leak(subset); },
          [keys](const Subset& subset) { return keys.least_norm_query(subset); }};
}

QueryRule least_leak_rule(const SignKeys& keys) {
  const auto solver = std::make_shared<LeastLeak>(keys);
  const auto leak = [solver](const Subset& subset) {
    mind_deadline();
    const auto solution = solver->solve(subset);
    return solution ? std::optional(solution->back()) : std::nullopt;
  };
  return {leak, [solver](const Subset& subset) { return solver->query(subset); }};
}

}  // namespace attest
