// A kernel that leaves its cases to the plain evaluator is still right, so only these tests see it.
#include "check/method.hpp"
#include "helpers/command.hpp"
#include "helpers/small_claims.hpp"

namespace attest::test {
namespace {

Workload workload_of(const std::string& name, const NamedValues& parameters, Arithmetic arithmetic,
                     Options options) {
  options.threads = 1;  // each thread fills tables of its own first
  Job job{std::move(arithmetic), options};
  REQUIRE(check_briefly(build(name, parameters).subject, job).verdict != Verdict::undecided);
  return job.workload;
}

Arithmetic at_fraction_bits(long bits) { return StoredArithmetic{Format::fixed(bits)}; }

double share_of(std::uint64_t part, const Workload& all) {
  return static_cast<double>(part) /
         static_cast<double>(all.by_lanes + all.by_kernel + all.by_plain);
}

}  // namespace

TEST_CASE("the lanes decide one head against a match, in every kind of format") {
  const Options every{.method = Method::enumerate, .count = true};
  for (const Arithmetic& arithmetic :
       {at_fraction_bits(6), at_fraction_bits(7), at_fraction_bits(60),
        Arithmetic(StoredArithmetic{Format::named("fp16")}),
        Arithmetic(StoredArithmetic{Format::exact()}), Arithmetic(OutwardArithmetic{20})}) {
    INFO(format_of(arithmetic).name() << " " << format_of(arithmetic).fraction_bits());
    const Workload pairs = workload_of("match2", {{"N", "5"}, {"M", "7"}}, arithmetic, every);
    CHECK(share_of(pairs.by_lanes, pairs) > 0.9);
    CHECK(share_of(pairs.by_plain, pairs) < 0.001);
  }
  const Workload triples =
      workload_of("match3", {{"N", "8"}, {"M", "5"}}, at_fraction_bits(8), every);
  CHECK(share_of(triples.by_lanes, triples) > 0.9);
}

TEST_CASE("the kernel decides layers, graph heads, recurrences and multisets") {
  const auto expect = [](const std::string& name, const NamedValues& parameters, long bits,
                         Method method) {
    INFO(name);
    const Workload work =
        workload_of(name, parameters, at_fraction_bits(bits), {.method = method, .count = true});
    CHECK(work.by_kernel > 200);
    CHECK(share_of(work.by_kernel, work) > 0.98);
  };
  expect("match3-bigram", {{"N", "4"}, {"M", "5"}}, 7, Method::enumerate);
  expect("match3-local", {{"N", "4"}, {"M", "5"}, {"K", "1"}}, 6, Method::enumerate);
  expect("match3-deep", {{"N", "4"}, {"M", "5"}}, 0, Method::enumerate);
  expect("directed-cycle3", {{"N", "3"}}, 0, Method::enumerate);
  expect("cycle5", {{"N", "4"}}, 0, Method::enumerate);
  expect("selective-copy", {{"N", "5"}}, 2, Method::enumerate);
  expect("match2", {{"N", "6"}, {"M", "7"}}, 7, Method::multisets);
  expect("match3", {{"N", "6"}, {"M", "7"}}, 8, Method::multisets);
}

TEST_CASE("doubles decide the rows of bounds, and the subsets of a unit") {
  const Options bounds{.method = Method::bounds};
  const Workload pairs =
      workload_of("match2", {{"N", "1000"}, {"M", "61"}}, at_fraction_bits(20), bounds);
  CHECK(share_of(pairs.by_kernel, pairs) > 0.9);
  const Workload triples =
      workload_of("match3", {{"N", "100"}, {"M", "11"}}, at_fraction_bits(16), bounds);
  CHECK(share_of(triples.by_kernel, triples) > 0.9);
  const Workload subsets =
      workload_of("qsa-cyclic", {{"N", "12"}, {"q", "3"}}, at_fraction_bits(0), {});
  CHECK(subsets.by_kernel == 220);
}

TEST_CASE("with the kernel off, no case is decided in doubles") {
  const Workload inputs = workload_of("match2", {{"N", "4"}, {"M", "5"}}, at_fraction_bits(7),
                                      {.method = Method::enumerate, .kernel = false});
  CHECK((inputs.by_plain == 625 && share_of(inputs.by_plain, inputs) == 1));
  const Workload subsets =
      workload_of("qsa-cyclic", {{"N", "8"}, {"q", "2"}}, at_fraction_bits(0), {.kernel = false});
  CHECK((subsets.by_plain == 28 && share_of(subsets.by_plain, subsets) == 1));
}

TEST_CASE("a command with the kernel off gives the same answers, by methods that need no doubles") {
  for (const std::string job :
       {"check match2 N=4 M=7 --frac 6 --count", "check match3-bigram N=3 M=3 --format bf16",
        "check qsa-rip N=8 q=2 --frac 0 --count", "check qsa-cyclic N=8 q=2 --frac 3",
        "precision match2 N=3 M=5 --method multisets --tune"}) {
    INFO(job);
    const CommandResult fast = run_command(job);
    const CommandResult plain = run_command(job + " --kernel OFF");
    CHECK((plain.code == fast.code && plain.code < 2));
    CHECK(plain.out == fast.out);
  }
  const auto found = run_command("precision match2 N=6 M=8 --kernel off --json").json();
  const auto usual = run_command("precision match2 N=6 M=8 --json").json();
  for (const char* key : {"least", "stable", "proved"}) CHECK(found.at(key) == usual.at(key));
  CHECK_CONTAINS(run_command("check match2 --method bounds --kernel off").errors, "kernel is off");
  CHECK(run_command("check match2 N=1000000 M=61 --frac 17 --kernel off").code == 3);
  CHECK_CONTAINS(run_command("check match2 --kernel no").errors, "off");
}

}  // namespace attest::test
