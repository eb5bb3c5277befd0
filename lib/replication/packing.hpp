// Big-endian numbers and runs of bytes, one after the other.
#pragma once

#include <boost/endian/conversion.hpp>

#include "base/error.hpp"
#include "mad/attribute.hpp"

namespace weft::replication {

struct Packer {
    template <typename Number>
    Packer& add(Number number) {
        bytes.resize(bytes.size() + sizeof number);
        boost::endian::endian_store<Number, sizeof number, boost::endian::order::big>(
            &bytes[bytes.size() - sizeof number], number);
        return *this;
    }
    Packer& append(ByteView run) {
        bytes.insert(bytes.end(), run.begin(), run.end());
        return *this;
    }

    Bytes bytes;
};

/// Throws an Error if the bytes end too soon.
class Unpacker {
public:
    explicit Unpacker(ByteView bytes) : rest_(bytes) {}

    template <typename Number>
    Number take() {
        return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::big>(
            run(sizeof(Number)).data());
    }
    ByteView run(std::size_t size) {
        if (size > rest_.size()) fail("it is cut short");
        const ByteView first = rest_.first(size);
        rest_ = rest_.subspan(size);
        return first;
    }
    ByteView rest() const { return rest_; }

private:
    ByteView rest_;
};

}  // namespace weft::replication
