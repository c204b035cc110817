// What the fixed orders give, and the outward run that stands for all finer ones.
#include "helpers/files.hpp"
#include "helpers/random_claims.hpp"
#include "model/evaluator.hpp"
#include "model/structure.hpp"
#include "model_file/document.hpp"

namespace attest::test {
namespace {

Format format_of_row(const nlohmann::json& row) {
  const std::string name = row["format"];
  return (name[0] == 'F' ? Format::fixed(std::stol(name.substr(1))) : Format::named(name))
      .with(Arith::named(row["arith"].get<std::string>()));
}

/// One token, whose number is 1, and a function of it.
Claim function_of_one(const Expr& function) {
  Model model{Embedding::of_tokens(1, [](Token) { return Vector{1}; }), {}};
  model.more_layers = {Apply{{function}}};
  return {model, {1, Formula{{0}}}};
}

Evaluation run_of(const Expr& function, const Format& format) {
  return evaluate(function_of_one(function), format, {{1}});
}

Rational value_of(const Expr& function, const Format& format) {
  return run_of(function, format).rows.at(0).values.at(0).lower();
}

}  // namespace

TEST_CASE("every arithmetic gives the verdicts of an independent implementation") {
  const auto rows = nlohmann::json::parse(contents_of(source_path("tests/data/arithmetic.json")));
  REQUIRE(rows.size() > 100);
  for (const nlohmann::json& row : rows) {
    INFO(row.dump());
    NamedValues parameters{{"N", row["N"].dump()}, {"M", row["M"].dump()}};
    if (row.contains("c"))
      parameters.emplace_back("c",
                              row["c"].is_string() ? row["c"].get<std::string>() : row["c"].dump());
    const bool is_envelope = row["arith"] == "any";
    const CheckResult result =
        check(build("match2", parameters).subject, format_of_row(row), {.count = !is_envelope});
    REQUIRE(name_of(result.verdict) == row["verdict"]);
    if (row.contains("p")) CHECK(result.bits() == row["p"].get<long>());
    if (!is_envelope) CHECK(result.failures == Integer(row["wrong"].get<long>()));
    if (!result.counterexample) continue;
    CHECK(spell_out(result.counterexample->input) ==
          (is_envelope ? row["witness"][1] : row["first"]).get<Input>());
    if (is_envelope) CHECK(result.counterexample->arith->name() == row["witness"][0]);
  }
}

TEST_CASE("a constant inside an MLP costs bits, and is rounded as a whole") {
  const Expr x = coordinate(0);
  const Expr huge = Rational(pow(Integer(10), 30));
  const Expr hidden = x * huge - x * huge;
  CHECK(check(function_of_one(hidden), Format::named("e4m3")).verdict == Verdict::certified);
  const CheckResult result = check(function_of_one(hidden), format_in("stepwise", "e4m3"));
  CHECK_CONTAINS(result.counterexample.value().got, "a constant in the function of layer 1");
  CHECK(check(function_of_one(hidden), format_in("stepwise", 0)).integer_bits == 100);
  // Rounded in parts, each root would be 1.
  CHECK(value_of(x * (sqrt(Expr(2)) * sqrt(Expr(2))), format_in("stepwise", 0)) == 2);
}

TEST_CASE("ties go to even, or toward zero where numbers saturate") {
  const Expr x = coordinate(0);
  CHECK(value_of(x * 3 / 2 / 2, format_in("stepwise", 1)) == 1);
  CHECK(value_of(x * Rational(3, 2) * Rational(1, 2), format_in("saturating", 1)) ==
        Rational(1, 2));
  CHECK(value_of(x * Rational(-3, 2) * Rational(1, 2), format_in("saturating", 1)) ==
        Rational(-1, 2));
  CHECK(value_of(x * 100, format_in("saturating", 2)) == Rational(15, 4));
  CHECK(value_of(exp(x * 50000), format_in("saturating", 16)) == two_to(16) - two_to(-16));
}

TEST_CASE("an overflow inside an MLP is a fault only on the branch that is taken") {
  const Expr x = coordinate(0);
  const Expr big = x * 300 * 300 / 300;
  CHECK_CONTAINS(run_of(big, format_in("eager", "fp16")).fault.value().what, "an overflow");
  CHECK(value_of(select(x, 7, big), format_in("eager", "fp16")) == 7);
  CHECK(run_of(select(x, 7, big), format_in("stepwise", 0)).integer_bits == 17);
  CHECK(run_of(exp(x * 40000), format_in("stepwise", "fp64")).fault.has_value());
}

TEST_CASE("a run of equal tokens gives what they give one by one, in every fixed order") {
  int compared = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    Claim claim = random_layered_claim(random, Sight::all_alike);
    const Runs runs{{2, random.size(1, 6)}, {1, random.size(2, 4)}, {2, 1}};
    claim.task.length = length_of(runs);
    Evaluator evaluator(claim, arithmetic_of(random_ordered_format(random)), kTestWorkingBits);
    if (!evaluator.takes_runs()) continue;
    const Evaluation together = evaluator.evaluate(runs, false);
    const Evaluation apart = evaluator.evaluate(as_runs(spell_out(runs)), false);
    REQUIRE(together.fault.has_value() == apart.fault.has_value());
    if (apart.fault) continue;
    REQUIRE(together.integer_bits == apart.integer_bits);
    for (const RowResult& row : together.rows)
      REQUIRE(row.values == apart.rows[row.position + row.count - 2].values);
    ++compared;
  }
  CHECK(compared > 100);
}

TEST_CASE("an outward run of rounded steps holds for every finer format") {
  int enclosed = 0;
  for (const std::uint64_t seed : soak_seeds(700, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const Claim claim = random_layered_claim(random, Sight::anything);
    const Runs input = as_runs(random.pick(all_inputs(claim)));
    const char* arith = random.one_in(3) ? "saturating" : "stepwise";
    const long bits = random.pick<long>({0, 1, 2, 3, 5, 12});
    const Evaluation outward =
        Evaluator(claim, onward_from(format_in(arith, bits)), 0).evaluate(input);
    if (!outward.fault && outward.rows[0].values.empty()) continue;  // too wide to go on
    enclosed += outward.fault ? 0 : 1;
    for (const long more : {0, 1, 2, 7}) {
      const Evaluation run = evaluate(claim, format_in(arith, bits + more), input);
      REQUIRE(run.fault.has_value() == outward.fault.has_value());
      if (outward.outcome != Outcome::open) REQUIRE(run.outcome == outward.outcome);
      for (std::size_t row = 0; row < input.size() && !run.fault; ++row) {
        REQUIRE(are_inside(run.rows[row].values, outward.rows[row].values));
      }
    }
  }
  CHECK_SEEDS_REACH(enclosed > 200);
}

TEST_CASE("an average of cells that may tie can leave the hull of their values") {
  // The scores differ only from F = 4 on. Below that, five weights of 1/5 become 1/4 each.
  const auto embed = [](Token token) { return Vector{1, token == 1 ? Rational(1, 17) : 0}; };
  const Head head{
      .query = {{{1, 0}}}, .keys = {{{{0, 1}}}}, .values = {{{{1, 0}}}}, .select = Select::average};
  const Claim claim{{Embedding::of_tokens(2, embed), {Layer{Attention{{head}}}}},
                    {5, Formula{{1}}}};
  const Runs input = as_runs({1, 2, 2, 2, 2});
  CHECK(evaluate(claim, format_in("stepwise", 3), input).rows[0].output == "5/4");
  CHECK(Evaluator(claim, onward_from(format_in("stepwise", 3)), 0).evaluate(input).outcome ==
        Outcome::open);
}

TEST_CASE("a format's arithmetic survives a file, which is then of version 2") {
  const Subject subject = build("match2").subject;
  for (const Format& format : {format_in("saturating", 5), format_in("any:64", "bf16"),
                               Format::named("e6m9"), Format::named("fp64")}) {
    const std::string text = write_document({subject, format});
    const Format read = read_document(text).format.value();
    CHECK((read.name() == format.name() && read.arith() == format.arith()));
    const std::string label = "\"attest_model\": 2";
    const std::string mislabelled =
        std::string(text).replace(text.find(label), label.size(), "\"attest_model\": 1");
    CHECK_CONTAINS(message_of([&] { read_document(mislabelled); }), "make it 2");
  }
  CHECK_CONTAINS(write_document({subject, format_in("stored", "fp16")}), "\"attest_model\": 1");
}

TEST_CASE("options and a format must not name two arithmetics") {
  const Subject subject = build("match2", {{"N", "4"}, {"M", "24"}}).subject;
  const Options eager{.arith = Arith::named("eager")};
  CHECK(check(subject, Format::named("fp16"), eager).verdict == Verdict::refuted);
  CHECK_CONTAINS(message_of([&] { check(subject, format_in("flash", "fp16"), eager); }),
                 "give one arithmetic");
}

}  // namespace attest::test
