// The shared state as images. Each record is a part in the format of its file, and so is each switch's LFT.
#pragma once

#include "replication/image.hpp"
#include "state/shared_state.hpp"

namespace weft::replication {

/// The two travel side by side, so that an order never waits behind the tables of a large fabric.
enum class Stream : std::uint8_t {
    /// The orders, the partitions, and which managers must get them.
    decisions,
    /// All the rest.
    records,
};

/// Encodes a record only if it has changed since the last call.
class StateEncoder {
public:
    Image encode(const SharedState& state, Stream stream);

private:
    struct Encoded {
        std::shared_ptr<const void> record;
        std::shared_ptr<const Bytes> bytes;
    };

    template <typename Record>
    void add(Image& image, const std::string& name, const std::shared_ptr<const Record>& record);

    std::map<std::string, Encoded> cache_;
};

/// An image, and the state that it holds.
struct Copy {
    Image image;
    SharedState state;

    /// Parts that the patch leaves alone stay the same pointers. Throws an Error with the cause.
    Copy patched(ByteView patch) const;
};

}  // namespace weft::replication
