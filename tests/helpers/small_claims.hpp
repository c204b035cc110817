// Models small enough to work out by hand.
#pragma once

#include "helpers/test.hpp"

namespace attest::test {

/// Token t has the t-th score and value, from every row. The task wants `wanted` everywhere.
inline Claim scored_tokens(const Vector& scores, const Vector& values, std::size_t length,
                           const Expr& wanted, const Vector& mlp = {}) {
  const Head head{.query = {{{0, 0}}, {1}}, .keys = {{{{1, 0}}}}, .values = {{{{0, 1}}}}};
  const auto embed = [&](Token t) { return Vector{scores[t - 1], values[t - 1]}; };
  return {{Embedding::of_tokens(scores.size(), embed), {{Attention{{head}}, mlp}}},
          {length, Formula{{wanted}}}};
}

inline Head& only_head(Claim& claim) {
  return std::get<Attention>(claim.model.layers[0].mixer).heads[0];
}

inline std::vector<std::string> outputs_of(const Claim& claim, const Format& format,
                                           const Input& input) {
  std::vector<std::string> outputs;
  for (const RowResult& row : evaluate(claim, format, as_runs(input)).rows) {
    outputs.push_back(row.output);
  }
  return outputs;
}

inline Claim built_claim(const std::string& name, const NamedValues& parameters) {
  return std::get<Claim>(build(name, parameters).subject);
}

using Texts = std::vector<std::string>;

}  // namespace attest::test
