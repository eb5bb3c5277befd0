#pragma once

#include "tests/torture/site.hpp"

namespace weft::torture {

/// Shows that the checks can fail: running switches acknowledge LFT blocks at once, and take them later in random
/// order. It takes the network's filter.
class OrderBreaker {
public:
    explicit OrderBreaker(Site& site);

private:
    using Block = std::pair<NodeId, std::uint32_t>;

    void see(PortRef from, PortRef to, Mad& mad);
    void apply(PortRef writer, Block block);

    Site& site_;
    std::map<Block, Attribute> newest_;
    /// By TID.
    std::map<std::uint64_t, Attribute> put_off_;
};

}  // namespace weft::torture
