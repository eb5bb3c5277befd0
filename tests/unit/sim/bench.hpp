// Three switches in a ring, each with a host on port 1. Port 2 leads to the next switch's port 3.
// A transport is open on host 0, and every MAD is made by hand.
#pragma once

#include "mad/sa.hpp"
#include "sim/client.hpp"
#include "sim/sim_transport.hpp"
#include "sim/virtual_clock.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft::sim {

constexpr NodeId kSwitch0 = 0;
constexpr NodeId kSwitch1 = 1;
constexpr NodeId kSwitch2 = 2;
constexpr PortRef kHost0{3, 1};
constexpr PortRef kHost1{4, 1};
constexpr PortRef kHost2{5, 1};
constexpr Patience kPatience{100ms, 2};
/// Stands in for the status of an answer that never came.
constexpr std::uint16_t kNoAnswer = 0xffff;

using Fields = std::initializer_list<std::pair<MAD_FIELDS, unsigned>>;
constexpr std::pair kDown{IB_PORT_STATE_F, 1U};
constexpr std::pair kInit{IB_PORT_STATE_F, 2U};
constexpr std::pair kArmed{IB_PORT_STATE_F, 3U};
constexpr std::pair kActive{IB_PORT_STATE_F, 4U};

Fabric ring(LinkRate rate = kDefaultRate);
Route route(std::initializer_list<std::uint8_t> ports);
Route route_to(NodeId node);
/// Leaves room for an LMC of 2.
constexpr Lid lid_of(NodeId node) { return 4 * (node + 1); }
Mad smp(NodeId node, Method method, SmpAttribute attribute, std::uint32_t modifier = 0, const Attribute& data = {});
Attribute filled(std::uint8_t byte);
Mad lid_routed_get(SmpAttribute attribute);
Mad sa_query(Method method = Method::get);
/// A table of `size` bytes of records in answer to `request`.
Bytes table_for(const Message& request, std::size_t size);

struct Bench {
    explicit Bench(Fabric hardware = ring(), std::uint64_t seed = 1);

    Receiver receiver();
    const Attribute& info(PortRef port) const { return network.fabric()[port].info; }
    PortState state(PortRef port) const { return network.fabric()[port].state(); }

    /// Gives the MAD a fresh TID and the M_Key.
    std::error_code send(Mad mad, const Address& to = {}, Patience patience = kPatience);
    /// Without an answer, the result's status field is kNoAnswer.
    Mad ask(const Mad& mad, const Address& to = {});
    std::uint16_t status_of(const Mad& mad, const Address& to = {});
    Attribute get(NodeId node, SmpAttribute attribute, std::uint32_t modifier = 0);
    std::uint16_t set(NodeId node, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data = {});
    std::uint16_t set_port(PortRef port, Fields fields);
    std::uint16_t set_switch(NodeId node, Fields fields);

    /// LIDs and shortest routes, with the links left in Init.
    void address();
    void activate();

    /// Sends a query to the manager, which answers by calling `reply`. Nothing if the client timed out.
    std::optional<Message> query(Client& client, const Address& to, const std::function<void(const Message&)>& reply);
    /// The manager answers properly, from an address that `spoil` may change.
    bool is_answered(Client& client, const Address& to, const std::function<void(Address&)>& spoil = {});
    void repress(const Message& trap);
    std::vector<unsigned> trap_numbers() const;

    VirtualClock clock;
    Network network;
    SimTransport transport;
    std::uint64_t m_key = 0;
    std::uint32_t last_tid = 0;
    /// What the transport has received. Timeout notices count as answers.
    std::vector<Message> answers;
    std::vector<Message> requests;
    std::vector<Message> traps;
    std::vector<std::string> losses;
};

}  // namespace weft::sim
