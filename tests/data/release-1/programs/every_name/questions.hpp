// Each result is copied by position, and then read by name, which holds the order of its members.
#pragma once

#include "models.hpp"

namespace user {

inline const char* word(attest::Outcome outcome) {
  switch (outcome) {
    case attest::Outcome::right:
      return "right";
    case attest::Outcome::wrong:
      return "wrong";
    case attest::Outcome::open:
      return "open";
  }
  return "new";
}

inline const char* word(attest::Verdict verdict) {
  switch (verdict) {
    case attest::Verdict::certified:
      return "certified";
    case attest::Verdict::refuted:
      return "refuted";
    case attest::Verdict::undecided:
      return "undecided";
  }
  return "new";
}

inline const char* word(attest::Method method) {
  switch (method) {
    case attest::Method::automatic:
      return "automatic";
    case attest::Method::enumerate:
      return "enumerate";
    case attest::Method::multisets:
      return "multisets";
    case attest::Method::bounds:
      return "bounds";
    case attest::Method::subsets:
      return "subsets";
    case attest::Method::closure:
      return "closure";
  }
  return "new";
}

inline void show_trace(const attest::HeadTrace& h) {
  const attest::HeadTrace head{h.layer, h.head, h.cells, h.mean, h.stored};
  show("trace", head.layer, head.head, head.mean, head.stored);
  for (const attest::CellTrace& c : head.cells) {
    const attest::CellTrace cell{c.positions, c.tokens, c.count, c.score, c.weight, c.value};
    show("cell", cell.positions, cell.tokens, cell.count, cell.score, cell.weight, cell.value);
  }
}

inline void show_evaluation(const attest::Evaluation& e) {
  using namespace attest;
  const Evaluation ran{e.outcome, e.rows, e.fault, e.promised, e.integer_bits};
  show("evaluation", word(ran.outcome), ran.promised, ran.integer_bits);
  if (ran.fault) {
    const Fault fault{ran.fault->what, ran.fault->position};
    show("fault", fault.what.empty(), fault.position);
  }
  for (const RowResult& r : ran.rows) {
    const RowResult row{r.position, r.count,   r.values,   r.output,
                        r.expected, r.outcome, r.attention};
    show("row", row.position, row.count, row.values, row.output, row.expected, word(row.outcome));
    for (const HeadTrace& head : row.attention) show_trace(head);
  }
}

inline void evaluations() {
  using namespace attest;
  const Runs input{{1, 2}, {2, 1}};
  show_evaluation(evaluate(search(3, 2), Format::fixed(4), input, {true, 256, [] {}}));
  const EvaluateOptions quiet{.trace = false, .working_bits = 128, .poll = {}};
  show_evaluation(evaluate(search(3, 1000), Format::named("e4m3"), input, quiet));

  const AveragingUnit unit = weak_unit();
  validate(unit);
  show_shape(shape_of(unit));
  const AveragingInput input_data{.subsets = {{1, 3}}, .data = {{1}, {-1}, {0}}};
  const auto e = evaluate(unit, Format::fixed(2), {input_data.subsets, input_data.data});
  const AveragingEvaluation ran{e.rows, e.fault, e.integer_bits};
  const AveragingRow& r = ran.rows[0];
  const AveragingRow row{r.scores, r.weights, r.output, r.expected, r.error};
  show("averaging", ran.fault.has_value(), ran.integer_bits, row.scores, row.weights, row.output,
       row.expected, row.error);
}

inline void show_check(const attest::CheckResult& r) {
  using namespace attest;
  const CheckResult result{r.verdict,  r.method, r.format,         r.integer_bits, r.inputs,
                           r.failures, r.states, r.counterexample, r.worst_error,  r.limit};
  show("check", word(result.verdict), name_of(result.verdict), word(result.method),
       name_of(result.method), result.format.name(), result.integer_bits, result.bits(),
       result.inputs, result.failures, result.states, result.worst_error, result.limit.empty());
  if (!result.counterexample) return;
  const Counterexample& c = *result.counterexample;
  const Counterexample found{c.input, c.averaging, c.position, c.expected,
                             c.got,   c.is_fault,  c.attention};
  show("counterexample", found.input, found.averaging.subsets, found.averaging.data, found.position,
       found.expected, found.got.empty(), found.is_fault, found.attention.size());
}

inline void checks() {
  using namespace attest;
  const auto later = std::chrono::steady_clock::now() + std::chrono::hours(1);
  const auto ignore = [](double) {};
  const auto never = [] { return false; };
  const Format format = Format::fixed(8);
  show_check(check(search(9, 2), format,
                   Options{Method::enumerate, true, 1, later, 1e9, 100, 256, ignore, never}));
  show_check(check(search(8, 2), Format::named("bf16"),
                   {.method = Method::multisets,
                    .count = false,
                    .threads = 2,
                    .deadline = later,
                    .max_steps = 1e9,
                    .max_states = 100,
                    .working_bits = 256,
                    .on_progress = ignore,
                    .interrupted = never}));
  show_check(check(search(9, 2), format, {.method = Method::enumerate, .max_steps = 1}));
  show_check(check(weak_unit(), format));
  show_check(check(build("match2", {{"N", "1000"}, {"M", "5"}}).subject, format));
  show_check(check(build("hybrid-lookup").subject, format));
  for (const Subject& subject : {Subject(search(2, 1)), Subject(weak_unit())}) {
    show_shape(shape_of(subject));
    std::visit(Overloaded{[](const Claim& claim) { show("claim", claim.task.length); },
                          [](const AveragingUnit& unit) { show("unit", unit.subset_size); }},
               subject);
  }
}

inline void searches() {
  using namespace attest;
  const NamedValues sizes{{"N", "6"}, {"M", "8"}};
  const PrecisionResult p = precision(build("match2", sizes, Options()).subject, Options(), 40);
  const PrecisionResult found{p.verdict,
                              p.least,
                              p.stable,
                              p.proved,
                              p.passing_below_stable,
                              p.by_fraction_bits,
                              p.only_rounding_passes,
                              p.limit};
  show("precision", word(found.verdict), found.least, found.stable, found.proved,
       found.passing_below_stable, word(found.by_fraction_bits.at(4).verdict),
       found.only_rounding_passes, found.limit.empty());
  show("threshold", found.least == Threshold{2, 11},
       found.least == Threshold{.fraction_bits = 2, .bits = 11}, precision(search(3, 2)).least);

  const Family own = [](const Rational& c) -> Subject { return search(4, c); };
  const Family built_in = temperature_family("match2", {{"N", "2"}, {"M", "3"}}, Options());
  for (const TunedResult& t : {tune(own), tune(built_in, Options(), 12)}) {
    const TunedResult tuned{t.verdict, t.least, t.c, t.limit};
    show("tuned", word(tuned.verdict), tuned.least, tuned.c, tuned.limit.empty());
  }
}

inline const char* word(attest::Construction::Origin origin) {
  switch (origin) {
    case attest::Construction::Origin::code:
      return "code";
    case attest::Construction::Origin::built_in:
      return "built_in";
    case attest::Construction::Origin::file:
      return "file";
  }
  return "new";
}

inline void show_construction(const attest::Construction& c) {
  const attest::Construction made{c.name,  c.subject,        c.parameters,
                                  c.facts, c.promised_shape, c.origin};
  show("construction", made.name, made.subject.index(), made.parameters, made.facts.empty(),
       made.promised_shape.empty(), word(made.origin));
}

inline void files_and_proofs() {
  using namespace attest;
  show("listed", std::ranges::count(construction_names(), "qsa-cyclic"));
  const Construction own{.name = "search",
                         .subject = search(3, 2),
                         .parameters = {{"N", "3"}},
                         .facts = {{"c", "2"}},
                         .promised_shape = "one head",
                         .origin = Construction::Origin::code};
  show_construction(own);
  const std::filesystem::path path = "every-name.json";
  save_model({own, Format::fixed(5)}, path);
  const ModelFile loaded = load_model(path);
  show_construction(loaded.construction);
  show("its format", loaded.format.value_or(Format::exact()).fraction_bits());
  save_model({.construction = build("qsa-cyclic", {{"N", "3"}}), .format = {}}, path, Options());
  show_construction(load_model(path, Options()).construction);
  std::filesystem::remove(path);

  // Every length at once is refused before Coq is looked for.
  const Construction endless = build("hybrid-lookup");
  const CoqLimits limits{.time = std::chrono::seconds(5), .memory_gibibytes = 2};
  show("prove", throws<InputError>([&] { prove(endless, std::nullopt, "proof"); }),
       throws<InputError>([&] {
         prove(endless, 3, "proof", Options(), {limits.time, limits.memory_gibibytes});
       }));
  const decltype(prove(endless, 3, path)) proof = ProofResult{Verdict::refuted, "a", "b.v", "c"};
  show("proof", word(proof.verdict), proof.theorem, proof.file.string(), proof.limit);
}

}  // namespace user
