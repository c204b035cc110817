#pragma once

namespace attest {

/// From now on GMP and MPFR throw std::bad_alloc where they would abort. That is a setting of the
/// whole process, so it is for a program's start, and it yields to an allocator that is set
/// already.
void throw_when_gmp_runs_out();

}  // namespace attest
