// Checkpoints and the names of proofs hold these, so a release may not change them.
#pragma once

#include <string>
#include <string_view>

namespace attest {

/// A CRC of 64 bits. It finds accidents, and is no signature.
std::string checksum_of(std::string_view bytes);

/// Eight hexadecimal digits, to tell names apart.
std::string digest_of(std::string_view text);

}  // namespace attest
