#include "tests/unit/sim/bench.hpp"

namespace weft::sim {

Fabric ring(LinkRate rate) {
    FabricBuilder builder(rate);
    for (const char* name : {"switch0", "switch1", "switch2"}) builder.add_switch(name, 4);
    for (const char* name : {"host0", "host1", "host2"}) builder.add_host(name, 2);
    for (NodeId id = 0; id < 3; ++id) {
        builder.connect(PortRef{id, 1}, PortRef{id + 3, 1});
        builder.connect(PortRef{id, 2}, PortRef{(id + 1) % 3, 3});
    }
    return builder.finish();
}

Route route(std::initializer_list<std::uint8_t> ports) {
    Route result;
    for (const std::uint8_t port : ports) result = result.then(port);
    return result;
}

Route route_to(NodeId node) {
    return std::array{route({1}), route({1, 2}), route({1, 3}), route({}), route({1, 2, 1}), route({1, 3, 1})}.at(node);
}

Mad smp(NodeId node, Method method, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data) {
    Mad mad = Mad::directed(route_to(node), method, attribute, modifier);
    mad.set_smp_data(data);
    return mad;
}

Attribute filled(std::uint8_t byte) {
    Attribute data;
    data.bytes.fill(byte);
    return data;
}

Mad lid_routed_get(SmpAttribute attribute) {
    return Mad::request(MadClass::lid_routed, Method::get, static_cast<std::uint16_t>(attribute));
}

Mad sa_query(Method method) {
    return Mad::request(MadClass::administration, method, static_cast<std::uint16_t>(SaAttribute::node_record));
}

Bytes table_for(const Message& request, std::size_t size) {
    Mad header = Mad::from(request.mad);
    header.set_method(Method::get_table_response);
    header.set(IB_SA_RMPP_FLAGS_F, kRmppActive);
    Bytes table(header.bytes.begin(), header.bytes.begin() + kSaHeaderSize);
    for (std::size_t at = 0; at < size; ++at) table.push_back(at % 251);
    return table;
}

Bench::Bench(Fabric hardware, std::uint64_t seed)
    : network(std::move(hardware), clock, seed), transport(network, kHost0) {
    transport.open(receiver());
}

Receiver Bench::receiver() {
    const auto sort = [this](const Message& message) {
        const Mad mad = Mad::from(message.mad);
        const bool is_answer = message.timed_out || mad.is_response();
        (is_answer ? answers : mad.method() == Method::trap ? traps : requests).push_back(message);
    };
    return {sort, sort, [this](const std::string& cause) { losses.push_back(cause); }};
}

std::error_code Bench::send(Mad mad, const Address& to, Patience patience) {
    mad.set_wide(IB_MAD_TRID_F, ++last_tid);
    if (mad.is_smp()) mad.set_wide(IB_MAD_MKEY_F, m_key);
    return transport.send(to, mad.bytes, patience);
}

Mad Bench::ask(const Mad& mad, const Address& to) {
    answers.clear();
    REQUIRE_FALSE(send(mad, to));
    REQUIRE(clock.run_until([&] { return !answers.empty(); }, 1s));
    Mad answer = Mad::from(answers[0].mad);
    if (answers[0].timed_out) answer.set(IB_MAD_STATUS_F, kNoAnswer);
    answers.clear();
    return answer;
}

std::uint16_t Bench::status_of(const Mad& mad, const Address& to) {
    const Mad answer = ask(mad, to);
    return answer[IB_MAD_STATUS_F] == kNoAnswer ? kNoAnswer : answer.status();
}

Attribute Bench::get(NodeId node, SmpAttribute attribute, std::uint32_t modifier) {
    const Mad answer = ask(smp(node, Method::get, attribute, modifier));
    REQUIRE(answer.status() == status::kOk);
    return answer.smp_data();
}

std::uint16_t Bench::set(NodeId node, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data) {
    return status_of(smp(node, Method::set, attribute, modifier, data));
}

std::uint16_t Bench::set_port(PortRef port, Fields fields) {
    Attribute data = info(port);
    data.set(IB_PORT_STATE_F, 0);
    data.set(IB_PORT_PHYS_STATE_F, 0);
    for (const auto& [field, value] : fields) data.set(field, value);
    return set(port.node, SmpAttribute::port_info, port.number, data);
}

std::uint16_t Bench::set_switch(NodeId node, Fields fields) {
    Attribute data = network.fabric()[node].switch_info;
    data.set(IB_SW_STATE_CHANGE_F, 0);
    for (const auto& [field, value] : fields) data.set(field, value);
    return set(node, SmpAttribute::switch_info, 0, data);
}

void Bench::address() {
    for (const PortRef port : network.fabric().end_ports())
        REQUIRE(set_port(port, {{IB_PORT_LID_F, lid_of(port.node)}, {IB_PORT_SMLID_F, lid_of(kHost0.node)}}) == 0);
    for (NodeId id = 0; id < 3; ++id) {
        Attribute block;
        block.bytes.fill(kNoPort);
        for (NodeId target = 0; target < 6; ++target) {
            const unsigned ahead = (target + 3 - id) % 3;
            std::fill_n(&block.bytes.at(lid_of(target)), 4, target == id ? 0 : ahead + 1);
        }
        REQUIRE(set(id, SmpAttribute::lft, 0, block) == 0);
        REQUIRE(set_switch(id, {{IB_SW_LINEAR_FDB_TOP_F, 63}}) == 0);
    }
}

void Bench::activate() {
    address();
    for (const auto& step : {kArmed, kActive}) {
        for (NodeId id = 0; id < 6; ++id) {
            for (const PortRef port : network.fabric().linked_ports(id))
                REQUIRE(set_port(port, {step, {IB_PORT_OPER_VLS_F, 2}}) == 0);
            if (id < 3) REQUIRE(set_port({id, 0}, {step}) == 0);
        }
    }
}

std::optional<Message> Bench::query(Client& client, const Address& to,
                                    const std::function<void(const Message&)>& reply) {
    std::optional<Message> answer;
    requests.clear();
    REQUIRE_FALSE(client.send(to, sa_query().bytes, {100ms, 0}, [&](const Message& message) { answer = message; }));
    clock.run_for(1ms);
    if (!requests.empty()) reply(requests[0]);
    REQUIRE(clock.run_until([&] { return answer.has_value(); }, 1s));
    return answer->timed_out ? std::nullopt : answer;
}

bool Bench::is_answered(Client& client, const Address& to, const std::function<void(Address&)>& spoil) {
    const auto reply = [&](Message request) {
        Mad response = Mad::from(request.mad);
        response.set_method(Method::get_response);
        if (spoil) spoil(request.from);
        REQUIRE_FALSE(transport.send(request.from, response.bytes, {}));
    };
    return query(client, to, reply).has_value();
}

void Bench::repress(const Message& trap) {
    Mad mad = Mad::from(trap.mad);
    mad.set_method(Method::trap_repress);
    mad.set_wide(IB_MAD_MKEY_F, m_key);
    REQUIRE_FALSE(transport.send(trap.from, mad.bytes, {}));
}

std::vector<unsigned> Bench::trap_numbers() const {
    std::vector<unsigned> numbers;
    numbers.reserve(traps.size());
    for (const Message& trap : traps) numbers.push_back(Mad::from(trap.mad).smp_data()[IB_NOTICE_TRAP_NUMBER_F]);
    return numbers;
}

}  // namespace weft::sim
