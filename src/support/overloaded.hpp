#pragma once

namespace attest {

/// For std::visit. Give no case an `auto` parameter, so that a new alternative fails to compile.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace attest
