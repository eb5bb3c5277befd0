#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace weft {

/// A 64-bit fingerprint (FNV-1a), for noticing that something changed. It is the same in every release and on
/// every machine, so it may be stored.
class Digest {
public:
    Digest& add(std::uint64_t number) {
        for (int shift = 0; shift < 64; shift += 8) mix(static_cast<std::uint8_t>(number >> shift));
        return *this;
    }
    Digest& add(std::span<const std::uint8_t> bytes) {
        for (const std::uint8_t byte : bytes) mix(byte);
        return add(bytes.size());
    }
    Digest& add(std::string_view text) {
        for (const char letter : text) mix(static_cast<std::uint8_t>(letter));
        return add(text.size());
    }
    std::uint64_t value() const { return value_; }

private:
    void mix(std::uint8_t byte) { value_ = (value_ ^ byte) * 0x100000001b3; }

    std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace weft
