#include "check/bounds/row_judge.hpp"

#include "model/readout.hpp"
#include "model/structure.hpp"

namespace attest {

bool MeanJudge::is_right(const FastInterval& tokens, const FastInterval& blanks, bool match) {
  // Each end comes from one pair of ends, so that S does not count twice.
  const auto share = [](double part, double rest) {
    const FastInterval whole = sum_of(part, rest);
    return whole.lower() > 0 ? FastInterval(part) / whole : FastInterval(0, 1);
  };
  const double least = std::min(tokens.lower(), 0x1p900);  // an unbounded S still has a mean near 1
  values_.assign(1, {std::max(share(least, blanks.upper()).lower(), 0.0),
                     std::min(share(tokens.upper(), blanks.lower()).upper(), 1.0)});
  return store_.store(values_) && store_.apply(mlp_, values_) && values_[0].is_point() &&
         values_[0].lower() == (match ? 1 : 0);
}

Outcome judge_cells(ForwardPass& pass, const std::vector<Cell>& cells, bool match) {
  try {
    const Values mean = pass.store_mean(pass.model().layers[0].heads[0], cells);
    return judge_output(Readout::value, pass.combine(0, {}, {mean}), Output{match ? 1 : 0});
  } catch (const TooWide&) {
    return Outcome::open;
  } catch (const Faulted&) {
    return Outcome::wrong;
  }
}

std::vector<FastValues> fast_projections(const StoredModel& model) {
  const FastAffine projector = to_fast(model.layers[0].heads[0].query_and_keys());
  std::vector<FastValues> projections;
  for (Token token = kBlank; token <= model.embedding[0].size(); ++token) {
    const Values& stream = model.embed(token, 1);
    projections.push_back(projector.image(FastValues(stream.begin(), stream.end())));
  }
  return projections;
}

}  // namespace attest
