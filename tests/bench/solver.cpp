#include "solver.hpp"

#include <benchmark/benchmark.h>
#include <z3++.h>

#include <chrono>

#include "attest/attest.hpp"
#include "peer_match.hpp"

namespace attest::bench {
namespace {

constexpr int kSolvedLength = 512;
constexpr int kSolvedModulus = 509;
constexpr int kSolvedBits = 24;

void by_bounds(benchmark::State& state) {
  for ([[maybe_unused]] const auto iteration : state) {
    const Construction built = build(
        "match2", {{"N", std::to_string(kSolvedLength)}, {"M", std::to_string(kSolvedModulus)}});
    if (check(built.subject, Format::fixed(kSolvedBits), {.threads = 1}).verdict !=
        Verdict::certified) {
      return state.SkipWithError("not certified");
    }
  }
}

double weight_of(int row, int key) {
  const auto angle = [](int token) { return 2 * std::numbers::pi * token / kSolvedModulus; };
  const auto product = [&](double (*wave)(double)) {
    return stored(wave(angle(row)), kSolvedBits) * stored(wave(angle(key)), kSolvedBits);
  };
  const double c =
      stored(kSolvedModulus * kSolvedModulus * std::log(6 * kSolvedLength), kSolvedBits);
  return std::exp(c * (product(std::cos) - product(std::sin) - 1));
}

/// Some input holds the row's token and is too light with a match, or too heavy without one.
/// Weights are bounded in units of 2^-30, and all tokens that weigh less than one unit share a
/// count.
z3::expr row_fails(z3::context& context, int row) {
  constexpr std::int64_t kUnits = std::int64_t{1} << 30;
  const int partner = row == kSolvedModulus ? row : kSolvedModulus - row;
  const auto count_of = [&](int token) { return context.int_const(std::to_string(token).c_str()); };
  z3::expr total = count_of(0);
  z3::expr lightest = context.int_val(0);
  z3::expr heaviest = total;
  z3::expr is_input = total >= 0 && count_of(row) >= 1;
  for (int key = 1; key <= kSolvedModulus; ++key) {
    const auto units = static_cast<std::int64_t>(weight_of(row, key) * static_cast<double>(kUnits));
    if (units == 0 && key != row && key != partner) continue;
    is_input = is_input && count_of(key) >= 0;
    total = total + count_of(key);
    lightest = lightest + context.int_val(units) * count_of(key);
    heaviest = heaviest + context.int_val(units + 1) * count_of(key);
  }
  return is_input && total == kSolvedLength &&
         z3::ite(count_of(partner) >= 1,
                 2 * lightest<context.int_val(kUnits), 5 * heaviest> context.int_val(kUnits));
}

/// Only the solving is timed.
void by_z3(benchmark::State& state) {
  for ([[maybe_unused]] const auto iteration : state) {
    z3::context context;
    z3::solver solver(context);
    std::chrono::duration<double> solving{};
    for (int row = 1; row <= kSolvedModulus; ++row) {
      const z3::expr question = row_fails(context, row);
      const auto began = std::chrono::steady_clock::now();
      solver.push();
      solver.add(question);
      if (solver.check() != z3::unsat) return state.SkipWithError("z3 finds a failure");
      solver.pop();
      solving += std::chrono::steady_clock::now() - began;
    }
    state.SetIterationTime(solving.count());
  }
}

}  // namespace

void register_solvers() {
  benchmark::RegisterBenchmark("one F at M=509/attest", by_bounds)->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("one F at M=509/z3", by_z3)
      ->Unit(benchmark::kMillisecond)
      ->UseManualTime();
}

}  // namespace attest::bench
