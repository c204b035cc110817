#pragma once

#include "attest/model/model.hpp"

namespace attest {

/// The hybrid of Cooper, Diakonikolas, Ma and Sala: `u` and `v` run side by side as one
/// block-diagonal recurrence, and then `head` attends. Its query map is written over v's state, and
/// its key and value maps over u's. The model has a blank if either recurrence gives it a state.
Model merge(const Recurrence& u, const Recurrence& v, Head head);

}  // namespace attest
