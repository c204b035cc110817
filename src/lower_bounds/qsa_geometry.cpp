// Theorem 16, by Radon's theorem. If Σ λ_j = 0 and Σ λ_j·u_j = 0, then under any query some key
// with λ > 0 scores no more than some key with λ < 0.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "attest/numeric/errors.hpp"
#include "lower_bounds/averaging_attack.hpp"
#include "lower_bounds/instances.hpp"
#include "model/validate.hpp"
#include "numeric/linear_algebra.hpp"
#include "run/time_limit.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostGeometryPositions = 1024;

struct RadonSplit {
  Subset smaller;
  Subset larger;

  explicit RadonSplit(const std::vector<int>& signs) {
    for (std::size_t j = 0; j < signs.size(); ++j) {
      if (signs[j] != 0) (signs[j] > 0 ? smaller : larger).push_back(j + 1);
    }
    if (smaller.size() > larger.size()) std::swap(smaller, larger);
  }

  /// A subset of this size that holds the smaller class and avoids the larger.
  [[nodiscard]] std::optional<Subset> separating(std::size_t length, std::size_t size) const {
    Subset subset = smaller;
    for (std::size_t j = 1; j <= length && subset.size() < size; ++j) {
      if (!std::ranges::binary_search(smaller, j) && !std::ranges::binary_search(larger, j)) {
        subset.push_back(j);
      }
    }
    std::ranges::sort(subset);
    return subset.size() == size ? std::optional(subset) : std::nullopt;
  }
};

std::vector<int> sign_pattern(std::uint64_t rank, std::size_t count) {
  std::vector<int> signs;
  for (; signs.size() < count; rank /= 3) signs.push_back(static_cast<int>(rank % 3) - 1);
  return signs;
}

/// Theorem 3's unit. Its constant coordinate adds the same to every score, so it can go.
CheckResult check_width_2q(const NamedValues& sizes, const Options& options) {
  auto unit = std::get<AveragingUnit>(build("qsa-cyclic", sizes, options).subject);
  for (auto& key : unit.keys) key.erase(key.begin());
  unit.query = [whole = unit.query](const Subset& subset) {
    std::vector<Rational> query = whole(subset);
    query.erase(query.begin());
    return query;
  };
  return check(unit, Format::exact(), options);
}

BoundResult check_qsa_geometry(const Arguments& arguments, const Suspect& suspect) {
  if (suspect.subject) throw InputError("this bound attacks a model; run its adversary instead");
  const std::size_t size = arguments.whole_or("q", 2);
  const std::size_t length = arguments.whole_or("N", 3 * size);
  require_averaging_sizes(length, size, 1);
  const std::size_t width = arguments.whole_or("m", std::min(2 * size - 1, length - size - 1));
  if (width == 0 || width >= 2 * size || length < size + width + 1) {
    throw InputError("the bound needs 1 <= m <= 2q - 1 and N >= q + m + 1; lower m, or raise N");
  }
  const auto extends = [=](std::uint64_t rank) {
    const RadonSplit split(sign_pattern(rank, width + 2));
    return split.smaller.empty() || split.separating(length, size).has_value();  // Σ λ = 0
  };
  BoundResult result = check_instances(
      {{3, width + 2},
       static_cast<double>(10 * (size + width)),
       extends,
       [=](std::uint64_t rank) {
         return fmt::format("signs {}", fmt::join(sign_pattern(rank, width + 2), ","));
       }},
      arguments.options());
  result.parameters = {{"N", std::to_string(length)}, {"q", std::to_string(size)}};
  result.checked = fmt::format(
      "however {} keys get the signs +, - and 0, with + and - both there, some subset of {} holds "
      "the smaller class and avoids the other",
      width + 2, size);
  result.inequality = fmt::format("the keys are wider than {}", width);
  if (result.verdict == Verdict::certified && width + 1 == 2 * size) {
    NamedValues sizes = result.parameters;
    sizes.emplace_back("eps", Rational(1, 2 * size).str());
    Options modest = arguments.options();
    modest.max_steps = std::min(modest.max_steps, 1e9);  // the bound stands without it
    if (check_width_2q(sizes, modest).verdict == Verdict::certified) {
      result.inequality += fmt::format(
          "; Theorem 3's keys of width {} are certified here, so that is the least", 2 * size);
    }
  }
  result.parameters.emplace_back("m", std::to_string(width));
  result.assumptions = {
      fmt::format("the error is below {} on every input", Rational(1, size).str()),
      "there is one head and no MLP; its scores are query·key, with no bias, and its values are "
      "the data",
      "keys depend on the position alone, and queries on it and the subset"};
  result.argument = fmt::format(
      "Any {} keys of width {} have weights λ ≠ 0 with Σλ = 0 and Σλ·u = 0. So no query scores all "
      "of one sign above all of the other, and data of 1 and -1 on a misordered pair cost {}.",
      width + 2, width, Rational(1, size).str());
  result.figures = {{"least_width", std::to_string(width + 1)}};
  return result;
}

AveragingUnit suspect_unit(const Arguments& arguments, const Suspect& suspect) {
  if (suspect.matrix && suspect.subject) throw InputError("give keys or a model, not both");
  if (suspect.matrix) {
    const std::size_t size = arguments.whole_or("q", 2);
    return {stored_matrix(suspect), size, {}, attack_tolerance(arguments, size)};
  }
  const auto* given = std::get_if<AveragingUnit>(&*suspect.subject);
  if (given == nullptr) throw InputError("this model is no averaging unit; give one, or its keys");
  AveragingUnit unit = *given;
  for (auto& key : unit.keys) key = stored_numbers(std::move(key), suspect);
  unit.query = [&](const Subset& subset) {
    return stored_numbers(std::get<AveragingUnit>(*suspect.subject).query(subset), suspect);
  };
  if (arguments.has("eps")) unit.tolerance = arguments.number("eps");
  return unit;
}

std::optional<NamedAttack> attack_qsa_geometry(const Arguments& arguments, const Suspect& suspect) {
  if (!suspect.matrix && !suspect.subject) return {};
  const AveragingUnit unit = suspect_unit(arguments, suspect);
  NamedValues shown{{"N", std::to_string(unit.keys.size())},
                    {"q", std::to_string(unit.subset_size)},
                    {"m", std::to_string(width_of_table(unit.keys))}};
  for (const auto& [name, value] : shown) {
    if (!arguments.has(name) || arguments.text(name) == value) continue;
    throw InputError(
        fmt::format("these keys have {}={}; correct or leave out {}", name, value, name));
  }
  shown.emplace_back("eps", unit.tolerance.str());
  return NamedAttack{{}, shown, attack_keys(unit, arguments.options())};
}

/// The head gives a key of the smaller class at most the weight of one of the larger. So with one
/// axis for each, it is off by at least √((1/q − a)² + a²) ≥ 1/(√2·q).
Attack defeat_every_query(const AveragingUnit& unit, const RadonSplit& split, const Subset& subset,
                          const std::string& reason) {
  NumberTable data(unit.keys.size(), RationalVector(split.smaller.size() + split.larger.size()));
  std::size_t axis = 0;
  for (const Subset* members : {&split.smaller, &split.larger}) {
    for (const std::size_t j : *members) data[j - 1][axis++] = 1;
  }
  Attack attack =
      attack_with_error({averaging_input(std::move(data), subset, 1)},
                        Rational(1, 2 * subset.size() * subset.size()), unit.tolerance, reason);
  if (attack.inputs.empty() && unit.tolerance * subset.size() < 1) {
    throw InputError(
        "these keys are too narrow, but at this eps the failing data depend on the query; give the "
        "whole unit as a model, or a smaller eps");
  }
  return attack;
}

Attack defeat_own_query(const AveragingUnit& unit, const RadonSplit& split, const Subset& subset,
                        const std::string& reason) {
  const RationalVector query = query_of(unit, subset);
  const auto score = [&](std::size_t j) {
    return std::inner_product(query.begin(), query.end(), unit.keys[j - 1].begin(), Rational());
  };
  const std::size_t inside = std::ranges::min(split.smaller, {}, score);
  const std::size_t outside = std::ranges::max(split.larger, {}, score);
  if (score(outside) < score(inside)) report_broken("a query separates a Radon split");
  NumberTable data(unit.keys.size(), {0});
  data[inside - 1][0] = 1;
  data[outside - 1][0] = -1;
  return attack_with_error({averaging_input(std::move(data), subset, 1)},
                           Rational(1, subset.size() * subset.size()), unit.tolerance, reason);
}

}  // namespace

Attack attack_keys(const AveragingUnit& unit, const Options& options) {
  const std::size_t width = width_of_table(unit.keys);
  const std::size_t length = unit.keys.size();
  require_averaging_sizes(length, unit.subset_size, unit.tolerance);
  NumberTable lifted(width + 1, RationalVector(length, 1));
  for (std::size_t j = 0; j < length; ++j) {
    for (std::size_t d = 0; d < width; ++d) lifted[d][j] = unit.keys[j][d];
  }
  const Watch watch(at_once(options));
  const NullSpace dependences(lifted);
  for (std::size_t index = 0; index < dependences.size(); ++index) {
    mind_deadline();
    const RationalVector weights = dependences.basis_vector(index);
    std::vector<int> signs;
    for (const Rational& weight : weights) signs.push_back(weight.sign());
    const RadonSplit split(signs);
    const std::optional<Subset> subset = split.separating(length, unit.subset_size);
    if (!subset) continue;
    for (const auto& row : lifted) {
      if (std::inner_product(row.begin(), row.end(), weights.begin(), Rational()) != 0) {
        report_broken("a dependence among keys is not one");
      }
    }
    const std::string reason =
        fmt::format("the hulls of the keys {} and of {} meet, so no query separates them",
                    fmt::join(split.smaller, ","), fmt::join(split.larger, ","));
    return (unit.query ? defeat_own_query : defeat_every_query)(unit, split, *subset, reason);
  }
  return {{},
          fmt::format("the keys span {} dimensions, and the bound needs at most 2q - 1 = {} and at "
                      "most N - q - 1 = {}",
                      length - dependences.size() - 1, 2 * unit.subset_size - 1,
                      length - unit.subset_size - 1)};
}

BoundRecipe qsa_geometry_bound() {
  return {
      "qsa-geometry",
      "Theorem 16",
      "at any precision, keys that depend on position alone need width 2q",
      {{"N", Parameter::Kind::whole, "", "input length; 3q by default", 2, kMostGeometryPositions},
       {"q", Parameter::Kind::whole, "", "subset size; 2 by default", 1, kMostGeometryPositions},
       {"m", Parameter::Kind::whole, "", "key width; the widest that is excluded by default", 1,
        1'000'000},
       attack_tolerance_parameter()},
      check_qsa_geometry,
      "the keys, one row a position",
      "an averaging unit, whose own query is then defeated",
      attack_qsa_geometry,
      true};
}

}  // namespace attest
