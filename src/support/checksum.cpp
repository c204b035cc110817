#include "support/checksum.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>

namespace attest {

std::string checksum_of(std::string_view bytes) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", crc.checksum());
}

std::string digest_of(std::string_view text) { return checksum_of(text).substr(0, 8); }

}  // namespace attest
