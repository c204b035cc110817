#include "io/checkpoint.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include "attest/numeric/errors.hpp"
#include "check/progress_json.hpp"
#include "io/system.hpp"
#include "numeric/matrix_file.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostCheckpointMebibytes = 1024;

/// Titles hold paths, which need not be UTF-8. One job has one path, so no two keys can merge.
std::string checkpoint_text(const nlohmann::json& json, int indent = -1) {
  return json.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string checksum_of(std::string_view bytes) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", crc.checksum());
}

ProgressByScan read_checkpoint(const std::filesystem::path& path, const std::string& job) {
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) return {};
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("{} {}; it is left as it is, so give another --checkpoint file",
                                  path.string(), cause));
  };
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
    if (checksum != checksum_of(checkpoint_text(json))) throw refuse("is damaged");
    if (checkpoint_text(json.at("job")) != checkpoint_text(job)) {
      throw refuse(fmt::format("belongs to another job ({})", json["job"].get<std::string>()));
    }
    return json.at("scans").get<ProgressByScan>();
  } catch (const nlohmann::json::exception&) {
    throw refuse("is damaged, or is no checkpoint");
  }
}

void write_checkpoint(const std::filesystem::path& path, const std::string& job,
                      const ProgressByScan& progress) {
  nlohmann::json json{{"attest_checkpoint", kCheckpointVersion}, {"job", job}, {"scans", progress}};
  json["checksum"] = checksum_of(checkpoint_text(json));
  try {
    replace_file(path, checkpoint_text(json, 1) + "\n");
  } catch (const InputError& error) {
    throw RunAborted(fmt::format("{}, and then run the same command to go on", error.what()));
  }
}

}  // namespace attest
