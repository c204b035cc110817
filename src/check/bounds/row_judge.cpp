#include "check/bounds/row_judge.hpp"

#include "model/block_pass.hpp"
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

Wires project_token(ForwardPass& pass, Token token) {
  return project(pass, pass.network().first_head(), pass.model().embed(token, 1));
}

Outcome judge_cells(ForwardPass& pass, const std::vector<Cell>& cells, bool match) {
  try {
    const Block& block = pass.network().blocks->front();
    const Values output = combine(pass, block, {}, {pass.stored_mean(block.heads[0], cells)});
    return judge_output(Readout::value, output, Output{match ? 1 : 0});
  } catch (const TooWide&) {
    return Outcome::open;
  } catch (const Faulted&) {
    return Outcome::wrong;
  }
}

std::vector<FastValues> fast_projections(const StoredModel& model) {
  const FastAffine projector = query_and_keys(model, model.network->first_head());
  std::vector<FastValues> projections;
  for (Token token = kBlank; token <= model.network->alphabet(); ++token) {
    const Values& stream = model.embed(token, 1);
    projections.push_back(
        projector.image(FastOperations(), FastValues(stream.begin(), stream.end())));
  }
  return projections;
}

}  // namespace attest
