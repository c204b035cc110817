#pragma once

#include "show.hpp"

namespace user {

inline void numbers() {
  using namespace attest;
  const Rational tenth = parse_rational("1e-1");
  const Count designated{.base = 61, .exponent = 1000};
  show("numbers", tenth, Count{Integer(7), 3}, Count{5}, designated, designated.base,
       designated.exponent);
  const Enclosure range(tenth, 1);
  show("enclosure", range.lower(), range.upper(), range.is_point(), range.contains(Rational(1, 2)),
       Enclosure(tenth).is_point(), Enclosure() == Enclosure(0));
  show("errors", throws<InputError>([] { parse_rational("ten"); }),
       throws<InputError>([] { throw InputError("own"); }),
       throws<LimitError>([] { throw LimitError("own"); }));
  show("defaults", kDefaultWorkingBits, kDefaultMaxBits, kDefaultMaxTunedBits,
       Format::kMostFractionBits);
}

inline const char* word(attest::Format::Kind kind) {
  switch (kind) {
    case attest::Format::Kind::fixed:
      return "fixed";
    case attest::Format::Kind::floating:
      return "floating";
    case attest::Format::Kind::exact:
      return "exact";
    case attest::Format::Kind::fixed_onward:
      return "internal";
  }
  return "new";
}

inline void formats() {
  using namespace attest;
  for (const Format& format : {Format::fixed(3), Format::exact()}) {
    show("format", format.name(), word(format.kind()), format.rounds());
  }
  show("fixed", Format::fixed(3).fraction_bits(), Format::fixed(3).round(Rational(3, 16)));
  const std::vector<std::string> names = Format::names();
  for (const char* name : {"fp32", "fp16", "bf16", "e5m2", "e4m3"}) {
    const Format format = Format::named(name);
    show(name, std::ranges::count(names, name), word(format.kind()), format.fraction_bits(),
         format.float_bits(), format.least_exponent(), format.largest_float(),
         format.round(Rational(1, 3)), format.overflows(512));
  }
}

inline void expressions() {
  using namespace attest;
  const Expr x = coordinate(0);
  const std::vector<Vector> groups{
      {Expr(), Expr(2U), x + 1, x - 1, x * 3, x / 4, -x},
      {(x < 1), (x > 1), x <= 1, x >= 1, x == 1, x != 1},
      {cos_turns(Rational(1, 7)), sin_turns(Rational(1, 8)), ln(3), attest::sqrt(2)},
      {min(x, 1), max(x, 1), abs(x), relu(x), clamp(x, 0, 1), round(x), floor(x), ceil(x)},
      {mod(x, 2), select(x > 0, 5, 6), lookup(x, {{Rational(5, 2), 7}, {Rational(-3, 2), 8}})},
      zeros(2),
      one_hot(2, 1),
      one_hot(2, 0, x),
      diagonal({x, 3})[1]};
  const Embedding embedding{{{{Rational(5, 2)}, {Rational(-3, 2)}}}};
  for (const Vector& mlp : groups) {
    const Claim claim{{embedding, {{Attention{{}, true}, mlp}}}, {2, Formula{zeros(mlp.size())}}};
    const Evaluation result = evaluate(claim, Format::fixed(3), as_runs({1, 2}));
    show("values", result.rows[0].values, result.rows[1].values);
  }
}

}  // namespace user
