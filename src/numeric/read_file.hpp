#pragma once

#include <filesystem>
#include <string>

namespace attest {

/// The file's bytes. Throws InputError if it cannot be read, or is larger than `most_mebibytes`.
std::string read_file(const std::filesystem::path& path, std::size_t most_mebibytes);

}  // namespace attest
