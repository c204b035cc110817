#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "helpers/test.hpp"
#include "support/files.hpp"

namespace attest::test {

class Scratch {
 public:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& bytes) const;

 private:
  TemporaryFolder folder_;
};

std::string contents_of(const std::string& path);

/// Expected values from an independent implementation in Arb.
nlohmann::json reference_rows(const std::string& section);
Construction reference_construction(const nlohmann::json& row);

}  // namespace attest::test
