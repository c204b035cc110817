#include "numeric/read_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "attest/numeric/errors.hpp"

namespace attest {

std::string read_file(const std::filesystem::path& path, std::size_t most_mebibytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::string block(std::size_t{1} << 16U, '\0');
  while (file) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    bytes.append(block, 0, static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > most_mebibytes << 20U) {
      throw InputError(fmt::format("{} is past the limit of {} MiB; give a smaller file",
                                   path.string(), most_mebibytes));
    }
  }
  if (!file.eof()) {
    throw InputError(fmt::format("cannot read the file '{}'; check its name", path.string()));
  }
  return bytes;
}

}  // namespace attest
