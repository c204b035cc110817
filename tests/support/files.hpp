#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/test.hpp"

namespace attest::test {

/// A folder that is removed with its contents.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path folder_;
};

std::string contents_of(const std::string& path);

/// Expected values from an independent implementation in Arb.
nlohmann::json reference_rows(const std::string& section);
Construction reference_construction(const nlohmann::json& row);

}  // namespace attest::test
