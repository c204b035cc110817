#include "lower_bounds/comparison.hpp"

#include <fmt/format.h>

#include <set>

#include "attest/lower_bounds/bound.hpp"
#include "attest/numeric/errors.hpp"
#include "constructions/arguments.hpp"
#include "model/evaluator.hpp"
#include "run/time_limit.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

template <class Result>
Result certified(Result result) {
  if (decided(result).verdict == Verdict::refuted) {
    report_broken("a compared figure is refuted");
  }
  return result;
}

std::size_t figure_of(const BoundResult& result, const std::string& name) {
  return std::stoull(value_named(result.figures, name));
}

BoundPair compare_averaging(const std::string& name, const NamedValues& sizes,
                            const NamedValues& extra, const Options& options) {
  NamedValues parameters = sizes;
  parameters.insert(parameters.end(), extra.begin(), extra.end());
  const Subject unit = build(name, parameters, options).subject;
  const std::size_t width = shape_of(unit).key_width;
  const auto bits = static_cast<std::size_t>(certified(precision(unit, options)).least->bits);
  return {name,
          parameters,
          "width x p",
          width * bits,
          fmt::format("{} x {}", width, bits),
          figure_of(certified(bound("qsa-width", sizes, options)), "least_bits"),
          "any transformer"};
}

std::size_t reachable_states(const Claim& claim) {
  Evaluator evaluator(claim, StoredArithmetic{Format::exact()}, kDefaultWorkingBits);
  ForwardPass& pass = *evaluator.first_pass();
  const Wire recur = pass.network().blocks->front().mixer;
  std::vector<Values> queue{pass.model().get<step::Recur>(recur).initial};
  std::set<Values> seen{queue[0]};
  for (std::size_t done = 0; done < queue.size(); ++done) {
    for (Token token = 1; token <= claim.model.embedding.alphabet(); ++token) {
      Values next = pass.advance(recur, queue[done], token);
      if (seen.insert(next).second) queue.push_back(std::move(next));
    }
  }
  return seen.size();
}

void compare_hybrid(const std::string& name, const NamedValues& sizes, const Options& options,
                    std::vector<BoundPair>& rows) {
  const Claim claim = std::get<Claim>(build(name, sizes, options).subject);
  certified(check(claim, Format::exact(), options));
  NamedValues task = sizes;
  task.emplace_back("task", name);
  rows.push_back({name, sizes, "states", reachable_states(claim), "",
                  figure_of(certified(bound("recurrent-states", task, options)), "states"),
                  "pure recurrence"});
  task.emplace_back("N", std::to_string(kComparedLength));
  const Head& head = std::get<Attention>(claim.model.layers.back().mixer).heads.at(0);
  rows.push_back({name, sizes, "window", head.mask.width, "",
                  figure_of(certified(bound("attention-window", task, options)), "least_window"),
                  "pure attention"});
}

}  // namespace

std::vector<BoundPair> compare_bounds(const Options& options) {
  Options quiet = options;
  quiet.on_progress = nullptr;
  std::vector<BoundPair> rows;
  for (const auto& [length, size] : {std::pair{"8", "2"}, {"16", "2"}, {"16", "3"}, {"32", "2"}}) {
    const NamedValues sizes{{"N", length}, {"q", size}};
    rows.push_back(compare_averaging("qsa-rip", sizes, {{"keys", "hadamard"}}, quiet));
    rows.push_back(compare_averaging("qsa-cyclic", sizes, {}, quiet));
  }
  for (const char* lags : {"0,1", "0,1,2"})
    compare_hybrid("selective-copy", {{"lags", lags}}, quiet, rows);
  for (const char* memory : {"3", "6"})
    compare_hybrid("hybrid-lookup", {{"m", memory}}, quiet, rows);
  return rows;
}

}  // namespace attest
