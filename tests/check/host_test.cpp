// A host may have changed the state of the process, and may want a job to stop.
#include <mpfr.h>

#include <atomic>
#include <cfenv>
#include <locale>

#include "helpers/command.hpp"
#include "helpers/small_claims.hpp"

namespace attest::test {
namespace {

/// Changes case as Turkish does with i, and groups digits.
std::locale hostile_locale() {
  struct Letters : std::ctype<char> {
    using std::ctype<char>::do_tolower;
    using std::ctype<char>::do_toupper;
    [[nodiscard]] char do_toupper(char letter) const override {
      return letter == 'i' ? '\xDD' : std::ctype<char>::do_toupper(letter);
    }
    [[nodiscard]] char do_tolower(char letter) const override {
      return letter == 'I' ? '\xFD' : std::ctype<char>::do_tolower(letter);
    }
  };
  struct Numbers : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\1"; }
  };
  return {std::locale(std::locale::classic(), new Letters), new Numbers};
}

/// Says yes from its `patience`-th call on, so the job has begun by then.
Options interrupted_after(int patience) {
  auto calls = std::make_shared<std::atomic<int>>(0);
  return {.threads = 2, .interrupted = [=] { return ++*calls > patience; }};
}

}  // namespace

TEST_CASE("MPFR's exponent range changes no verdict, and is left as it was") {
  Claim claim = scored_tokens({800, 1, 1}, {1, 0, 0}, 3, 1);
  claim.task.promise.allowed = {{1}, {2}, {3}};
  const auto verdicts = [&] {
    return std::pair(check(claim, Format::fixed(1152)).verdict,
                     check(claim, Format::fixed(1150)).verdict);
  };
  const mpfr_exp_t least = mpfr_get_emin();
  const mpfr_exp_t greatest = mpfr_get_emax();
  mpfr_set_emin(-1073);
  mpfr_set_emax(1024);
  const auto narrowed = verdicts();
  const std::pair range(mpfr_get_emin(), mpfr_get_emax());
  mpfr_set_emin(least);
  mpfr_set_emax(greatest);
  CHECK(range == std::pair<mpfr_exp_t, mpfr_exp_t>(-1073, 1024));
  CHECK(narrowed == std::pair(Verdict::refuted, Verdict::certified));  // 2·e^-799 is 2^-1151.7
}

TEST_CASE("a user's function cannot change how the kernel rounds") {
  Claim claim = built_claim("match2", {{"N", "3"}, {"M", "3"}});
  int changed = 0;
  claim.task.promise.callback = [&](const Input&) {
    changed += std::fegetround() == FE_TONEAREST ? 0 : 1;
    return std::fesetround(FE_UPWARD) == 0;
  };
  CHECK(check(claim, Format::fixed(8), {.threads = 1}).verdict == Verdict::certified);
  CHECK(changed == 0);
  CHECK(std::fegetround() == FE_TONEAREST);
}

TEST_CASE("the locale changes nothing that is read or printed") {
  for (const char* job :
       {"check MATCH3-BIGRAM N=4 M=11 --format FIXED --frac 2 --method ENUMERATE --count",
        "check QSA-RIP keys=HADAMARD --frac 4 --json", "table match2 N=1000 M=3,12 --as latex",
        "bound DISJOINTNESS n=6", "export match2 N=1000", "check match2 N=1000 M=7 --frac 20"}) {
    INFO(job);
    const CommandResult usual = run_command(job);
    const std::locale before = std::locale::global(hostile_locale());
    const CommandResult changed = run_command(job);
    std::locale::global(before);
    CHECK(usual.code < 2);
    CHECK(changed.errors == usual.errors);
    CHECK(changed.out == usual.out);
  }
}

// Each of these would run for hours if it were not stopped.
TEST_CASE("one long row, one long search and one long list of constants can all be stopped") {
  const auto expect_stop = [](const Claim& claim, const Format& format) {
    const CheckResult result = check(claim, format, interrupted_after(3));
    CHECK(result.verdict == Verdict::undecided);
    CHECK_CONTAINS(result.limit, "time limit");
  };
  Claim long_row = scored_tokens({0}, {1}, 9, 1);
  only_head(long_row).keys.resize(7, only_head(long_row).keys[0]);
  only_head(long_row).values.resize(7, only_head(long_row).values[0]);
  long_row.task.positions = {1};
  expect_stop(long_row, Format::fixed(3));

  Claim long_search = scored_tokens({0}, {0}, 9, 0);
  long_search.task.rule = Exists{9, {position_at(1) == 0}};
  expect_stop(long_search, Format::fixed(3));

  Vector logarithms;
  while (logarithms.size() < 100'000) logarithms.push_back(ln(ln(ln(99 + logarithms.size()))));
  const Claim many = scored_tokens(logarithms, logarithms, 1, 0);
  expect_stop(many, Format::fixed(4096));
}

}  // namespace attest::test
