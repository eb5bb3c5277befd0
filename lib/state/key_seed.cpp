#include "state/key_seed.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "mad/attribute.hpp"

namespace weft {

std::uint64_t KeySeed::key_for(Guid port_guid) const {
    if (!is_per_port || m_key == 0) return m_key;
    // It only picks the fastest code for this processor, so the hash is right even if it fails.
    [[maybe_unused]] static const int initialised = sodium_init();
    constexpr BitField kFirstWord{0, 64};
    std::array<std::uint8_t, 16> secret{0, 0, 0, 0, 0, 0, 0, 0, 'w', 'e', 'f', 't', 'M', 'K', 'e', 'y'};
    kFirstWord.write(secret, m_key);
    std::array<std::uint8_t, sizeof(Guid)> message{};
    kFirstWord.write(message, port_guid);
    std::array<std::uint8_t, 16> hash{};
    crypto_generichash_blake2b(hash.data(), hash.size(), message.data(), message.size(), secret.data(), secret.size());
    // A key of 0 would be no protection.
    return std::max<std::uint64_t>(kFirstWord.read(hash), 1);
}

}  // namespace weft
