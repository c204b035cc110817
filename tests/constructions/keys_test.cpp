#include "constructions/sign_keys.hpp"
#include "helpers/command.hpp"
#include "helpers/files.hpp"

namespace attest::test {

TEST_CASE("key files are read as people save them") {
  const Scratch scratch;
  const RationalMatrix expected{{1, -1, 1}, {-1, -1, 1}};
  for (const char* text : {
           "1,-1,1\n-1,-1,1\n",
           "1,-1,1\r\n\r\n-1,-1,1\r\n,,\r\n",
           "1,-1,1\r-1,-1,1",
           "\uFEFF+1; \u22121; 1;\n-1;-1;+1;",
           "1,0;-1,0;1,0\n-1,0;-1,0;1,0\n",
           "  1 -1  1\n -1 -1  1\n",
           "1\t-1\t1\n-1\t-1\t1\n",
           "\"1\",\"-1\",\"1\"\n\"-1\",\"-1\",\"1\"\n",
           "# from numpy\n1.000e+00 -1.000e+00 1.000e+00\n-1.000e+00 -1.000e+00 1.000e+00\n",
           "Table 1, keys\n\nk1,k2,k3\n1,-1,1\n-1,-1,1\n",
           "Table 1\n1 -1 1\n-1 -1 1\n",
           "0,1,2\n1,-1,1\n-1,-1,1\n",
           "2024 keys\n\"a,\"\"b\",c,d\n1,-1,1\n-1,-1,1\n",
           "```\n| a | b | c |\n|---|--:|:-:|\n| 1 | -1 | 1 |\n| -1 | -1 | 1 |\n```\n",
       }) {
    INFO(text);
    const Construction built =
        build("qsa-rip", {{"q", "1"}, {"keys", scratch.write("keys.csv", text)}});
    CHECK(std::get<AveragingUnit>(built.subject).keys == expected);
  }
}

TEST_CASE("a first key with dashes for its minus signs is a key") {
  const Scratch scratch;
  const std::string keys =
      scratch.write("k.csv", "\u20131,\u20131,\u20131\n1,1,-1\n1,-1,1\n-1,1,1\n");
  const auto result = run_command("check qsa-rip q=1 --frac 4 --json keys=" + keys).json();
  CHECK(result["inputs"] == "4");
  CHECK(!result.contains("skipped"));
}

TEST_CASE("a first row that is mistyped throughout is no header") {
  const Scratch scratch;
  for (const std::string row :
       {"(1),(1),(1)", "1-,1-,1-", "'1','-1','1'", "+,-,+", "?,?,?", "1;-1;1", "1 -1 1",
        "\"1,-1,1\"", "１,－１,１", "±1,±1,±1", "\u200B1,\u200B1,\u200B1", "NaN,-inf,NA",
        "#REF!,#NUM!,#NAME?", "TRUE,FALSE,TRUE", "1x,1x,1x", "unit,-1,1", "```1,-1,1"}) {
    const std::string keys = scratch.write("k.csv", "k1,k2,k3\n" + row + "\n1,1,-1\n1,-1,1\n");
    INFO(row);
    CHECK_CONTAINS(run_command("check qsa-rip q=1 keys=" + keys).errors, "row 2, column 1: ");
  }
}

TEST_CASE("every result says what it skipped in a key file") {
  const Scratch scratch;
  const std::string keys = scratch.write("k.csv", "\"Keys\xFF\n,α1,α2,α3\na,1,1,-1\nb,1,-1,1\n");
  const std::string skipped =
      "row 1 ('Keys\uFFFD'), row 2 (',α1,α2,α3'), column 1 ('a', …) of " + keys;
  for (const std::string& job : std::vector<std::string>{
           "check qsa-rip q=1", "precision qsa-rip q=1", "table qsa-rip q=1",
           "eval qsa-rip --input 1 --data 1,0", "check match3-local N=2 M=2 K=0",
           "eval match3-local M=2 K=0 --input 1,2",
           "export qsa-rip q=1 --out " + scratch.path("m")}) {
    const std::string line = fmt::format("{} keys={}", job, keys);
    CHECK_CONTAINS(run_command(line).out, "skipped " + skipped);
    const auto json = run_command(line + " --json").json();
    CHECK((json.contains("rows") ? json["rows"][0] : json).value("skipped", "") == skipped);
  }
  CHECK_CONTAINS(run_command("table qsa-rip q=1 --as csv keys=" + keys).out, skipped);
}

TEST_CASE("keys past a limit are refused, and long work on keys can be stopped") {
  const Scratch scratch;
  const auto keys_of = [&](std::size_t length) {
    std::string row = "1";
    while (row.size() < 8191) row += ",1";
    std::string text;
    while (text.size() < length * 8192) text += row + "\n";
    return scratch.write("k.csv", text);
  };
  CHECK_CONTAINS(run_command("check qsa-rip keys=" + keys_of(1025)).errors, "4194304 cells");

  // The bad row at the end is never reached.
  const std::string keys = scratch.write("bad.csv", contents_of(keys_of(4)) + "1,x\n");
  const Options stopped{.interrupted = [] { return true; }};
  CHECK_CONTAINS(message_of<LimitError>([&] {
                   build("qsa-rip", {{"keys", keys}}, stopped);
                 }),
                 "time limit");

  // Each has one subset, so a scan's own polls would not stop it.
  for (const char* queries : {"least-norm", "lp"}) {
    int polls = 0;
    const Options later{.threads = 1, .interrupted = [&] { return ++polls > 10; }};
    const NamedValues one_subset{{"N", "12"}, {"q", "12"}, {"m", "64"}, {"queries", queries}};
    CHECK_CONTAINS(message_of<LimitError>([&] { build("qsa-rip", one_subset, later); }),
                   "time limit");
  }
}

TEST_CASE("a bad key file is refused with its row and column") {
  const Scratch scratch;
  const auto problem = [&](const std::string& text) {
    return message_of([&] { build("qsa-rip", {{"keys", scratch.write("keys.csv", text)}}); });
  };
  CHECK_CONTAINS(problem("1,1,1\n\n1,-1\n"), "row 3, column 3: the row has 2 entries");
  CHECK_CONTAINS(problem("1,1,1\n1,0,1\n"), "row 2, column 2: 0 is not 1 or -1");
  CHECK_CONTAINS(problem("l,1,1\n1,-1,1\n"), "row 1, column 1: 'l' is not a number");
  CHECK_CONTAINS(problem("1,1,1\n1,,1\n"), "row 2, column 2");
  CHECK_CONTAINS(problem("#N/A,1,1\n1,-1,1\n"), "row 1, column 1");
  CHECK_CONTAINS(problem("keys\n"), "holds no row of numbers");
  CHECK_CONTAINS(problem(std::string("1\0,\0", 4)), "UTF-8");
  CHECK_CONTAINS(problem("1,1\n1,-1\n-1,-1\n"), "subset {1,3} are linearly dependent");
  CHECK_CONTAINS(message_of([&] {
                   build("qsa-rip", {{"keys", scratch.path("")}});
                 }),
                 "cannot read");
  CHECK_CONTAINS(message_of([] { build("qsa-rip", {{"keys", "hadamart"}}); }), "keys=hadamard");
  CHECK_CONTAINS(
      message_of([] {
        build("qsa-rip", {{"N", "9"}, {"keys", source_path("tests/data/keys-8x64.csv")}});
      }),
      "give N=8");
}

TEST_CASE("random keys are the same on every platform") {
  // The standard fixes the 10,000th output for this seed at 9981545732273789042, which is over
  // 2^63.
  CHECK(SignKeys::random(100, 100, 5489).rows()[99][99] == -1);
  CHECK(SignKeys::random(1, 8, 1).rows()[0] == RationalVector{1, 1, 1, 1, 1, -1, 1, 1});
}

TEST_CASE("random keys take the first width that leaks at most 1/2") {
  const auto leak = [](const Construction& built) {
    return parse_rational(built.facts.back().second);
  };
  const Construction chosen = build("qsa-rip", {{"N", "16"}});
  const std::size_t width = shape_of(chosen.subject).key_width;
  CHECK(leak(chosen) <= Rational(1, 2));
  CHECK(leak(build("qsa-rip", {{"N", "16"}, {"m", std::to_string(width / 2)}})) > Rational(1, 2));
}

TEST_CASE("Hadamard keys are a simplex, and their queries are dual certificates") {
  const SignKeys keys = SignKeys::hadamard(7, 7);
  const RationalVector query = keys.least_norm_query({2, 5});
  for (std::size_t j = 1; j <= 7; ++j) {
    CHECK(keys.product(1, j) == (j == 1 ? 7 : -1));
    const RationalVector key = keys.rows()[j - 1];
    CHECK(std::inner_product(key.begin(), key.end(), query.begin(), Rational(0)) ==
          (j == 2 || j == 5 ? Rational(1) : Rational(-1, 3)));
  }
  CHECK(keys.least_norm_leak({2, 5}) == Rational(1, 3));
  CHECK_CONTAINS(message_of([] { SignKeys::hadamard(9, 7); }), "m=15");
}

}  // namespace attest::test
