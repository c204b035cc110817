#include "run/checkpoint.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "run/progress_json.hpp"
#include "support/checksum.hpp"
#include "support/files.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostCheckpointMebibytes = 1024;

}  // namespace

std::string in_ascii(const std::string& text) {
  std::string spelt;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    spelt += byte < 128 ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return spelt;
}

ProgressByScan read_checkpoint(const std::filesystem::path& path, const std::string& job) {
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) return {};
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("{} {}; it is left as it is, so give another --checkpoint file",
                                  path.string(), cause));
  };
  if (!std::filesystem::is_regular_file(path, unknown)) throw refuse("is not a regular file");
  const std::string text = read_file(path, kMostCheckpointMebibytes);
  const auto is_shallow = [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    if (depth > 8) throw refuse("is no checkpoint");
    return true;
  };
  try {
    auto json = nlohmann::json::parse(text, is_shallow);
    if (const auto version = json.at("attest_checkpoint").get<std::size_t>();
        version != kCheckpointVersion) {
      throw refuse(
          fmt::format("has version {}, and this attest reads {}", version, kCheckpointVersion));
    }
    const std::string checksum = json.at("checksum");
    json.erase("checksum");
    if (checksum != checksum_of(json.dump())) throw refuse("is damaged");
    if (json.at("job") != in_ascii(job)) {
      throw refuse(fmt::format("belongs to another job ({})", json["job"].get<std::string>()));
    }
    return json.at("scans").get<ProgressByScan>();
  } catch (const nlohmann::json::exception&) {
    throw refuse("is damaged, or is no checkpoint");
  }
}

void write_checkpoint(const std::filesystem::path& path, const std::string& job,
                      const ProgressByScan& progress) {
  nlohmann::json json{
      {"attest_checkpoint", kCheckpointVersion}, {"job", in_ascii(job)}, {"scans", progress}};
  json["checksum"] = checksum_of(json.dump());
  try {
    replace_file(path, json.dump(1) + "\n");
  } catch (const InputError& error) {
    throw RunAborted(fmt::format("{}, and then run the same command to go on", error.what()));
  }
}

}  // namespace attest
