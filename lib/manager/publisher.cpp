#include "manager/publisher.hpp"

namespace weft {

void Publisher::publish(std::shared_ptr<const routing::Tables> tables, PortState least_state) {
    const bool is_master = election_.state() == SmState::master;
    if (!tables && is_master && snapshot_) tables = snapshot_->tables();
    snapshot_ = std::make_shared<const Snapshot>(copy_model(), tables, least_state);
    // While a second master has yet to hand over, our own hosts are served from what we knew.
    if (election_.may_write())
        clients_.serve(tables ? snapshot_ : nullptr, known_managers());
    else if (is_master)
        clients_.suspend();
    else if (election_.state() == SmState::standby)
        clients_.retire();
    else
        clients_.stand_by();
}

Fabric Publisher::copy_model() const {
    return snapshot_ ? context_.fabric.frozen_copy(snapshot_->fabric()) : Fabric(context_.fabric);
}

void Publisher::publish_copy(std::shared_ptr<const Snapshot> snapshot) {
    clients_.serve_from_copy(std::move(snapshot), known_managers());
}

void Publisher::withdraw() {
    snapshot_ = nullptr;
    if (election_.state() == SmState::standby) clients_.retire();
    if (election_.state() == SmState::master)
        clients_.suspend();
    else
        clients_.stand_by();
}

std::vector<sa::KnownManager> Publisher::known_managers() const {
    std::vector<sa::KnownManager> managers{{local_port_.guid, election_.priority(), election_.state()}};
    for (const PeerManager& peer : election_.peers())
        if (peer.answers) managers.push_back({peer.guid, peer.priority, peer.state});
    return managers;
}

}  // namespace weft
