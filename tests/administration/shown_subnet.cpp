#include "tests/administration/shown_subnet.hpp"

namespace weft {

ShownSubnet::ShownSubnet(const std::string& topology, const std::vector<std::string>& engines)
    : lab(topology), running(lab.bring_up(lab_settings(engines))->status()) {
    settings.virtual_ports = true;
    settings.sa_key = Settings{}.sa_key;
    for (const PortRef host : fabric.end_ports())
        if (host.number != 0) fabric[host].virtualization = std::make_shared<const Virtualization>();
    start({});
}

void ShownSubnet::start(Registrations stored) {
    const auto keep = [this](const sa::Changes& changes) {
        for (const auto& [mlid, ports] : changes.attachments) attachments[mlid] = ports;
    };
    attachments.clear();
    server.emplace(static_cast<Transport&>(*this), lab.clock, log,
                   sa::Server::Hooks{keep, [](const Registrations&) {}, [] {}}, std::move(stored));
    server->set_open(true);
}

void ShownSubnet::restart() { start(registered()); }

ShownSubnet::Sender ShownSubnet::add(const char* host, Guid guid, Lid lid, std::vector<std::uint16_t> pkeys) {
    change(host, [&](std::vector<VirtualPort>& ports) {
        ports.push_back({.index = static_cast<std::uint16_t>(ports.empty() ? 1 : ports.back().index + 1),
                         .guid = guid,
                         .node_guid = guid + 0x1000,
                         .description = "guest",
                         .state = PortState::active,
                         .needs_lid = lid != 0,
                         .lid = lid,
                         .partition_cap = 16,
                         .pkeys = pkey_table(std::move(pkeys))});
    });
    if (lid == 0) return {lab.lid(host), guid};
    for (Node& node : fabric.nodes) {
        if (!node.is_switch()) continue;
        Bytes lft = *node.lft;
        lft.resize(std::max<std::size_t>(lft.size(), lid + 1U), kNoPort);
        lft[lid] = lft[lab.lid(host)];
        node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, lft.size() - 1);
        node.lft = std::make_shared<const Bytes>(std::move(lft));
    }
    return {lid, guid};
}

void ShownSubnet::change(const char* host, const std::function<void(std::vector<VirtualPort>&)>& edit) {
    Virtualization changed = *fabric[port(host)].virtualization;
    edit(changed.ports);
    fabric[port(host)].virtualization = std::make_shared<const Virtualization>(std::move(changed));
}

void ShownSubnet::remove(const char* host, Guid guid) {
    change(host, [&](std::vector<VirtualPort>& ports) {
        std::erase_if(ports, [&](const VirtualPort& listed) { return listed.guid == guid; });
    });
}

void ShownSubnet::show(PortState least_state) {
    server->serve({std::make_shared<const Snapshot>(fabric, running.snapshot->tables(), least_state),
                   std::make_shared<const Settings>(settings)});
    lab.run_for(20ms);
}

void ShownSubnet::send(const Sender& from, SaRequest request, std::uint64_t tid) {
    Address address{from.lid, 1};
    if (from.guid != 0) {
        address.global = GlobalRoute{.hop_limit = 255};
        BitField{0, 64}.write(address.global->gid, kLinkLocalPrefix);
        BitField{64, 64}.write(address.global->gid, from.guid);
    }
    request.mad.set_wide(IB_MAD_TRID_F, tid);
    server->receive({address, {request.mad.bytes.begin(), request.mad.bytes.end()}});
}

std::error_code ShownSubnet::send(const Address& to, ByteView mad, Patience /*patience*/) {
    sent.push_back({to, {mad.begin(), mad.end()}});
    return {};
}

SaResponse ShownSubnet::ask(const Sender& from, const SaRequest& request) {
    send(from, request, ++last_tid_);
    lab.run_for(10ms);
    const auto answer =
        std::ranges::find(sent, last_tid_, [](const Message& message) { return Mad::from(message.mad).tid(); });
    if (answer == sent.end()) return {};
    CHECK(answer->from.lid == from.lid);
    CHECK((answer->from.global ? BitField{64, 64}.read(answer->from.global->gid) : 0) == from.guid);
    return response_in(*answer);
}

bool ShownSubnet::grants(const Sender& from, const SaRequest& request) {
    const SaResponse response = ask(from, request);
    CHECK(response.answered);
    return !response.records.empty();
}

SaResponse ShownSubnet::path(const Sender& from, const Sender& to) {
    return ask(from, path_request(from.gid(), to.gid()).with(path_record::kReversible, 1));
}

std::multiset<Guid> ShownSubnet::receivers() const {
    std::multiset<Guid> ports;
    if (attachments.contains(kFirstMulticastLid))
        for (const Attachment& attachment : attachments.at(kFirstMulticastLid))
            if (attachment.receives) ports.insert(attachment.port);
    return ports;
}

std::vector<std::pair<unsigned, Guid>> ShownSubnet::notices() {
    std::vector<std::pair<unsigned, Guid>> found;
    for (const Message& message : std::exchange(sent, {})) {
        if (Mad::from(message.mad).method() != Method::report) continue;
        const ByteView record = ByteView(message.mad).subspan(kSaHeaderSize);
        found.emplace_back(notice::kTrapNumber.read(record), notice::kSubject.read(record).guid);
    }
    return found;
}

}  // namespace weft
