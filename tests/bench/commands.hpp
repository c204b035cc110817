#pragma once

namespace attest::bench {

/// Whole commands, timed by the wall clock on every core.
void register_commands();

}  // namespace attest::bench
