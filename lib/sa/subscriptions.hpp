#pragma once

#include <map>

#include "mad/registrations.hpp"
#include "transport/transport.hpp"

namespace weft::sa {

using InformInfo = std::array<std::uint8_t, inform_info::kSize>;
using Notice = std::array<std::uint8_t, notice::kSize>;

struct Subscription {
    /// With the QP that the Set came from.
    InformInfo info{};
    /// The way back, if the Set came to this manager.
    std::optional<Address> address;
    /// Its last Report went unanswered: the program has probably gone without unsubscribing.
    bool is_silent = false;

    std::uint32_t qp() const { return inform_info::kQp.read(info); }
    bool wants(const Notice& notice) const;
};

/// Who wants which notices.
class Subscriptions {
public:
    static constexpr unsigned kMostPerPort = 64;

    /// Subscribing twice is subscribing once. Returns false if the port has too many that are alive.
    bool add(Guid port, const Subscription& subscription, unsigned most = kMostPerPort);
    bool remove(Guid port, const InformInfo& info);
    void mark_silent(Guid port, std::uint32_t qp);

    /// By port GUID.
    std::map<Guid, std::vector<Subscription>> by_port;
};

}  // namespace weft::sa
