// Inputs per second on one thread: attest with no symmetry, beside plain forward passes.
#include <benchmark/benchmark.h>

#include <random>

#include "attest/attest.hpp"
#include "commands.hpp"
#include "peer_match.hpp"

namespace attest::bench {
namespace {

struct Job {
  std::string name;
  std::size_t length;
  std::size_t modulus;
  int bits;
};

void by_attest(benchmark::State& state, const Job& job) {
  const Construction built =
      build(job.name, {{"N", std::to_string(job.length)}, {"M", std::to_string(job.modulus)}});
  for ([[maybe_unused]] const auto iteration : state) {
    const CheckResult result =
        check(built.subject, Format::fixed(job.bits), {.method = Method::enumerate, .threads = 1});
    if (result.verdict != Verdict::certified) return state.SkipWithError("not certified");
    state.SetItemsProcessed(state.items_processed() + std::stol(result.inputs->str()));
  }
}

bool has_match(const Job& job, const std::vector<std::size_t>& input, std::size_t own) {
  const auto completes = [&](std::size_t sum) {
    return std::ranges::any_of(input, [&](std::size_t x) { return (sum + x) % job.modulus == 0; });
  };
  if (job.name == "match2") return completes(own);
  return std::ranges::any_of(input, [&](std::size_t x) { return completes(own + x); });
}

/// A sample of inputs, since all of them would take Arb half an hour. Each output is checked.
template <class Number>
void by_forward_pass(benchmark::State& state, const Job& job) {
  std::mt19937 generator(1);  // NOLINT(cert-msc*): the same sample each time
  std::vector<std::vector<std::size_t>> inputs(1000, std::vector<std::size_t>(job.length));
  std::vector<double> wanted;
  for (auto& input : inputs) {
    for (std::size_t& token : input) token = generator() % job.modulus + 1;
    for (const std::size_t own : input) wanted.push_back(has_match(job, input, own) ? 1 : 0);
  }
  PeerMatch<Number> model(job.length, job.modulus, job.bits);
  const auto run_row =
      job.name == "match2" ? &PeerMatch<Number>::match2 : &PeerMatch<Number>::match3;
  for ([[maybe_unused]] const auto iteration : state) {
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      if ((model.*run_row)(inputs[k / job.length], k % job.length) != wanted[k]) {
        return state.SkipWithError("the peer computes something else");
      }
    }
  }
  state.SetItemsProcessed(state.iterations() * static_cast<long>(inputs.size()));
}

}  // namespace
}  // namespace attest::bench

int main(int argc, char** argv) {
  namespace bench = attest::bench;
  for (const bench::Job& job : {bench::Job{"match2", 9, 7, 7}, bench::Job{"match3", 7, 7, 8}}) {
    for (const auto& [who, run] : {std::pair{"/attest", &bench::by_attest},
                                   std::pair{"/arb", &bench::by_forward_pass<bench::Ball>},
                                   std::pair{"/doubles", &bench::by_forward_pass<bench::Double>}}) {
      benchmark::RegisterBenchmark((job.name + who).c_str(), run, job)
          ->Unit(benchmark::kMillisecond);
    }
  }
  bench::register_commands();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
