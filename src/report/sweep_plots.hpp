#pragma once

#include "jobs/sweep.hpp"
#include "report/figure.hpp"

namespace attest {

/// Throws InputError unless the rows can be plotted. It needs only their parameters.
void require_plottable(const Sweep& sweep);

/// Both run along M if it varies, else N, else the first number that does, with one panel for each
/// setting of the rest.
Figure precision_figure(const Sweep& sweep);
Figure pass_fail_figure(const Sweep& sweep);

}  // namespace attest
