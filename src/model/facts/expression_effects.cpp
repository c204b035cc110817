// What the operations in an expression, and the variables that it reads, do to the facts.
#include <bit>

#include "model/facts/effects.hpp"

namespace attest {
namespace {

Facts effect_of(Op op) {
  switch (op) {
    case Op::rational:
    case Op::cos_turns:
    case Op::ln:
    case Op::sqrt:
    case Op::variable:
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::min:
    case Op::max:
    case Op::less:
    case Op::equal:
    case Op::round:
    case Op::floor:
    case Op::select:
    case Op::lookup:
      return kHarmless;  // the kernel and Coq have each of these
  }
  return none_holds("an expression has an unknown operation");
}

}  // namespace

Facts effect_of(const Vector& expressions, Facts (*of_source)(Source)) {
  std::uint32_t ops = 0;
  std::uint32_t sources = 0;
  for (const Expr& each : expressions) {
    ops |= ExprNode::of(each).ops_below;
    sources |= ExprNode::of(each).sources_below;
  }
  Facts facts = kHarmless;
  for (; ops != 0; ops &= ops - 1)
    facts = facts & effect_of(static_cast<Op>(std::countr_zero(ops)));
  for (; sources != 0; sources &= sources - 1) {
    facts = facts & of_source(static_cast<Source>(std::countr_zero(sources)));
  }
  return facts;
}

}  // namespace attest
