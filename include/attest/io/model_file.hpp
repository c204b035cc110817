#pragma once

#include <filesystem>
#include <optional>

#include "attest/constructions/construction.hpp"

namespace attest {

struct ModelFile {
  Construction construction;
  /// For a command that is given none. The constants are exact whatever it is.
  std::optional<Format> format = {};
};

/// Replaces the file in one step. A task that is a function is written as a table, and an averaging
/// unit's queries as a list. Throws LimitError if load_model() would refuse the file as too large.
void save_model(const ModelFile& file, const std::filesystem::path& path,
                const Options& options = {});

/// A file that holds exactly a built-in gives that built-in. Any other is named after its path.
/// Throws InputError with the JSON path of the mistake.
ModelFile load_model(const std::filesystem::path& path, const Options& options = {});

}  // namespace attest
