// Who has sent a request. An adapter fills in the source LID, but virtual ports may share one, and then only the
// source GID tells them apart.
#pragma once

#include "sa/view.hpp"

namespace weft::sa {

/// Of the port at the other end. Nothing without a GRH.
std::optional<Gid> gid_in(const Address& address);

/// The virtual port that has both the source GID and the source LID, or else the owner of the LID. Null if the view
/// has neither. `why_dropped` stops a request whose GID is not that of the result.
const EndPort* requester_at(const View& view, const Address& from);

/// Where a port's QP is reached, if it has not told us. A virtual port may be unable to answer without a GRH.
Address address_of(const View& view, const EndPort& port, std::uint32_t qp);

}  // namespace weft::sa
