#pragma once

#include <optional>

#include "kernel/fast_store.hpp"

namespace attest {

/// For a model that suits the lanes and has one active coordinate: a wide part of `range` such
/// that any attention output in it surely gives `output`, and stores nothing that does not fit.
std::optional<FastInterval> settled_range(const StoredModel& model, std::size_t coordinate,
                                          const FastStore& store, const FastInterval& range,
                                          double output);

}  // namespace attest
