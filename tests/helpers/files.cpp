#include "helpers/files.hpp"

#include <fstream>

#include "support/files.hpp"

namespace attest::test {

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string contents_of(const std::string& path) { return read_file(path, 64); }

nlohmann::json reference_rows(const std::string& section) {
  auto rows =
      nlohmann::json::parse(contents_of(source_path("tests/data/reference.json"))).at(section);
  REQUIRE(!rows.empty());
  return rows;
}

Construction reference_construction(const nlohmann::json& row) {
  NamedValues parameters;
  for (const std::string name : {"N", "M", "q", "c", "eps", "keys"}) {
    if (!row.contains(name)) continue;
    const std::string value =
        row[name].is_string() ? row[name].get<std::string>() : row[name].dump();
    parameters.emplace_back(name, name == "keys" ? source_path("tests/data/" + value) : value);
  }
  return build(row["construction"].get<std::string>(), parameters);
}

}  // namespace attest::test
