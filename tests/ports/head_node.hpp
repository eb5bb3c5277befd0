#pragma once

#include <nlohmann/json.hpp>

#include "control/commands.hpp"
#include "manager/local_ports.hpp"
#include "tests/lab/lab.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {

/// A ring of switches `NAME0`…, each with a host `NAME0-host`….
inline std::vector<NodeId> add_ring(FabricBuilder& builder, const std::string& name, unsigned size) {
    std::vector<NodeId> ring;
    for (unsigned i = 0; i < size; ++i) {
        ring.push_back(builder.add_switch(name + std::to_string(i), 8));
        builder.connect(ring.back(), builder.add_host(fmt::format("{}{}-host", name, i)));
    }
    for (unsigned i = 0; i < size; ++i) builder.connect(ring[i], ring[(i + 1) % size]);
    return ring;
}

/// The rings `a` and `b` are two subnets. The host `head` has its ports 1 and 3 on the first, at `a0` and `a2`, and its
/// port 2 on the second. `backup` has its port 1 on the first and its port 2 on the second. By GUID, `backup` ranks
/// between the ports 1 and 3 of `head`.
inline Fabric two_rails() {
    FabricBuilder builder;
    const std::vector<NodeId> a = add_ring(builder, "a", 5);
    const std::vector<NodeId> b = add_ring(builder, "b", 3);
    const NodeId head = builder.add_host("head");
    for (const NodeId leaf : {a[0], b[0], a[2]}) builder.connect(head, leaf);
    const NodeId backup = builder.add_host("backup");
    for (const NodeId leaf : {a[3], b[1]}) builder.connect(backup, leaf);
    builder.set_port_guid({head, 3}, 0x7000'0000'0000'0003);
    return builder.finish();
}

/// A weftd on `head`, which may use the ports of `numbers` and starts on the first.
class HeadNode final : public LocalPorts::Host {
public:
    HeadNode(Lab& lab, MemoryFiles& files, std::vector<unsigned> numbers,
             const Settings& settings = lab_settings({"updn"}))
        : log(lab.clock), lab_(lab), numbers_(std::move(numbers)), transport_(*this, ports().front()) {
        log.prefix = "head";
        manager_.emplace(Environment{transport_, lab.clock, lab.clock, log, files, {}, {}, &transport_}, settings);
    }

    std::vector<LocalPort> ports() const override {
        std::vector<LocalPort> all;
        all.reserve(numbers_.size());
        for (const unsigned number : numbers_)
            all.push_back({"sim0", static_cast<std::uint8_t>(number), lab_.as_built[lab_.port("head", number)].guid});
        return all;
    }
    std::shared_ptr<Transport> connect(const LocalPort& port, LocalPorts::Use use) override {
        auto transport = std::make_shared<sim::SimTransport>(lab_.network, lab_.port("head", port.number));
        if (use == LocalPorts::Use::manage) claimed_[port.number] = transport;
        if (port.number == refusing_port && use == LocalPorts::Use::manage) transport->refuse_registration(EINVAL);
        return transport;
    }

    Manager* operator->() { return &*manager_; }
    unsigned port_number() const { return transport_.local_port().number; }
    bool is_master() const { return manager_->status().state == SmState::master; }
    void remove_device() { claimed_.at(port_number()).lock()->remove_device(); }

    /// Returns once the order has been answered.
    void order(const std::string& command, nlohmann::json request) {
        request["command"] = command;
        std::string line;
        const control::Answer answer = control::answer(request.dump(), manager_->status());
        INFO(answer.line);
        REQUIRE(answer.work);
        answer.work(*manager_, [&](const std::string& text) { line = text; });
        REQUIRE(lab_.clock.run_until([&] { return !line.empty(); }, 60s));
        INFO(line);
        REQUIRE(nlohmann::json::parse(line).contains("result"));
    }

    MemoryLog log;
    unsigned refusing_port = 0;

private:
    Lab& lab_;
    std::vector<unsigned> numbers_;
    std::map<unsigned, std::weak_ptr<sim::SimTransport>> claimed_;
    LocalPorts transport_;
    std::optional<Manager> manager_;
};

inline bool holds_pkey(const Lab& lab, std::string_view host, std::uint16_t pkey) {
    return std::ranges::count(lab.network.pkeys(lab.end_port(host)), pkey) > 0;
}

}  // namespace weft
