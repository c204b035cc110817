#pragma once

namespace attest::bench {

/// One F of match2 at N=512 M=509, on one thread: by `bounds`, and by z3.
void register_solvers();

}  // namespace attest::bench
