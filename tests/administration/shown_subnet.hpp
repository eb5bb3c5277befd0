#pragma once

#include "model/virtual_ports.hpp"
#include "sa/server.hpp"
#include "tests/clients/common.hpp"

namespace weft {

/// An SA that sees a subnet only as the test shows it, so that the test can show what a manager would only by mishap.
class ShownSubnet : private Transport {
public:
    /// A port as its packets show it.
    struct Sender {
        Lid lid = 0;
        /// 0: it sends no GRH.
        Guid guid = 0;

        Gid gid() const { return {kLinkLocalPrefix, guid}; }
    };

    explicit ShownSubnet(const std::string& topology = kTree, const std::vector<std::string>& engines = {"ftree"});

    PortRef port(const char* host) const { return running.snapshot->by_lid(lab.lid(host)); }
    Sender physical(const char* host) const { return {lab.lid(host), fabric[port(host)].guid}; }
    /// Active, and routed as its host is. With a `lid` of 0 it borrows the host's.
    Sender add(const char* host, Guid guid, Lid lid, std::vector<std::uint16_t> pkeys = {kDefaultPKey});
    void change(const char* host, const std::function<void(std::vector<VirtualPort>&)>& edit);
    void remove(const char* host, Guid guid);

    void show(PortState least_state = PortState::active);
    /// A new SA takes over what this one has stored.
    void restart();
    void send(const Sender& from, SaRequest request, std::uint64_t tid);
    SaResponse ask(const Sender& from, const SaRequest& request);
    bool grants(const Sender& from, const SaRequest& request);
    SaResponse path(const Sender& from, const Sender& to);
    /// The physical ports that the broadcast group's tree leads to.
    std::multiset<Guid> receivers() const;
    Registrations registered() const { return *server->registrations(); }
    /// The trap number and subject of each Report since the last call.
    std::vector<std::pair<unsigned, Guid>> notices();

    Lab lab;
    Status running;
    Fabric fabric = running.snapshot->fabric();
    Settings settings = *running.settings;
    MemoryLog log{lab.clock};
    /// What the SA has sent, with the address that it went to.
    std::vector<Message> sent;
    Attachments attachments;
    std::optional<sa::Server> server;

private:
    LocalPort local_port() const override { return {}; }
    void open(Receiver /*receiver*/) override {}
    void close() override {}
    std::error_code send(const Address& to, ByteView mad, Patience patience) override;
    void start(Registrations stored);

    std::uint64_t last_tid_ = 1000;
};

inline PKeyTable pkey_table(std::vector<std::uint16_t> pkeys) {
    return std::make_shared<const std::vector<std::uint16_t>>(std::move(pkeys));
}

inline SaRequest path_request(const Gid& from, const Gid& to) {
    return SaRequest(SaAttribute::path_record)
        .with(path_record::kSourceGid, from)
        .with(path_record::kDestinationGid, to);
}

}  // namespace weft
