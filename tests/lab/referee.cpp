#include "tests/lab/referee.hpp"

#include "tests/lab/inspection.hpp"

namespace weft {

Referee::Referee(Lab& lab, bool breaks_order, std::uint64_t seed)
    : lab_(lab), breaks_order_(breaks_order), random_(seed), masks_(lab.fabric()) {
    lab.network.filter([this](PortRef, PortRef to, Mad& mad) {
        if (!let_through(to.node, mad)) return false;
        masks_.see(to.node, mad);
        see(to, mad);
        return true;
    });
    lab.network.on_set(
        [this](NodeId node, SmpAttribute what, std::uint32_t modifier) { after_set(node, what, modifier); });
}

bool Referee::let_through(NodeId node, Mad& mad) {
    if (!mad.is_smp() || mad.method() != Method::set || mad.smp_attribute() != SmpAttribute::mft) return true;
    constexpr std::uint32_t kNoSuchPiece = 0xf00001ff;
    const MftFault fault = mft_faults_[node];
    if (fault == MftFault::refuses) mad.set(IB_MAD_ATTRMOD_F, kNoSuchPiece);
    if (fault == MftFault::forgets) mad.set_method(Method::get);
    return fault != MftFault::loses;
}

void Referee::see(PortRef to, Mad& mad) {
    // A Set that is put off must look as if it had been carried out.
    if (mad.is_smp() && mad.is_response() && put_off_.contains(mad.tid())) mad.set_smp_data(put_off_.at(mad.tid()));
    if (!mad.is_smp() || mad.method() != Method::set || mad.smp_attribute() != SmpAttribute::lft) return;
    Sent& last = blocks_[{to.node, mad.modifier()}];
    if (mad.tid() >> 32 != last.tid >> 32 || mad.tid() > last.tid) last = {mad.tid(), mad.smp_data()};
    if (!breaks_order_ || !lab_.fabric()[to.node].has_active_link()) return;
    mad.set_method(Method::get);
    put_off_[mad.tid()] = mad.smp_data();
    lab_.clock.after(1us * (random_() % 50'000), [this, node = to.node, block = mad.modifier()] {
        const Attribute& data = blocks_.at({node, block}).data;
        for (unsigned i = 0; i < kLidsPerBlock; ++i)
            lab_.network.set_forward(node, block * kLidsPerBlock + i, data.bytes.at(i));
        check(node);
    });
}

void Referee::after_set(NodeId node, SmpAttribute attribute, std::uint32_t modifier) {
    const Node& device = lab_.fabric()[node];
    if (attribute == SmpAttribute::mft) masks_.commit(node, modifier);
    if (attribute == SmpAttribute::lft) {
        const Attribute& data = blocks_.at({node, modifier}).data;
        for (unsigned lid = modifier * kLidsPerBlock, i = 0; i < kLidsPerBlock; ++i, ++lid)
            saw_overtaken_set_ |= lid > 0 && lid <= device.switch_info[IB_SW_LINEAR_FDB_TOP_F] &&
                                  lab_.network.forward(node, lid) != data.bytes.at(i);
    }
    if (attribute == SmpAttribute::port_info && std::ranges::count_if(lab_.managers, &ManagerHost::is_master) > 1) {
        std::set<Lid> lids;
        for (const PortRef port : lab_.as_built.end_ports())
            if (const Lid lid = lab_.fabric()[port].lid()) saw_lid_clash_ |= !lids.insert(lid).second;
    }
    // Only these can change where a packet goes, or in which lane.
    const bool steers = attribute == SmpAttribute::lft || attribute == SmpAttribute::sl2vl ||
                        attribute == SmpAttribute::mft || attribute == SmpAttribute::switch_info ||
                        attribute == SmpAttribute::port_info;
    if (steers && device.has_active_link()) check(node);
}

Referee::Witness& Referee::witness(const ManagerHost& host) {
    constexpr auto kDisruptionLasts = 30s;
    Witness& known = witnesses_[&host];
    if (host.log.text.find("disruptive change", std::exchange(known.log_read, host.log.text.size())) !=
        std::string::npos)
        known.disruptive_until = lab_.clock.now() + kDisruptionLasts;
    const auto snapshot = host->status().snapshot;
    if (!snapshot || !snapshot->tables() || snapshot->tables() == known.tables) return known;
    known.tables = snapshot->tables();
    const routing::Network& network = *known.tables->network;
    for (std::uint32_t source = 0; source < network.switches.size(); ++source) {
        for (const weft_endpoint& to : network.endpoints) {
            const unsigned sl = known.tables->path_sl(source, to.lid);
            const unsigned before = std::exchange(sls_[{network.switches[source].guid, to.lid}], sl);
            // A new master cannot always infer the SLs in use, and the promise is for routings with the same SLs.
            has_excused_credit_loop_ |= before != sl && known.tables->adopted && &host != last_master_;
        }
    }
    last_master_ = &host;
    return known;
}

void Referee::check(NodeId node) {
    if (saw_overtaken_set_ || !violation_.empty()) return;
    const Fabric& fabric = lab_.fabric();
    const Inspection inspection(lab_.network, fabric[node].is_switch() ? PortRef{node, 0} : PortRef{node, 1});
    std::vector<const ManagerHost*> masters;
    for (const ManagerHost& host : lab_.managers)
        if (std::ranges::count(inspection.end_ports(), host.port) && host.is_master()) masters.push_back(&host);
    if (masters.empty()) return;
    ++checks_;
    const Witness& master = witness(*masters.front());
    const bool is_disputed = masters.size() > 1;
    const std::string forwarding = inspection.forwarding_loop() + inspection.multicast_loop();
    has_excused_forwarding_loop_ = !forwarding.empty() && (has_excused_forwarding_loop_ || is_disputed);
    const auto sl_of = [&](PortRef from, Lid to) { return sls_[{fabric[fabric[from].peer.node].guid, to}]; };
    std::string credit = inspection.credit_loop(sl_of, &masks_);
    if (!credit.empty() && inspection.credit_loop(sl_of).empty()) credit += "Multicast closes it. ";

    has_excused_credit_loop_ =
        !credit.empty() && (has_excused_credit_loop_ || is_disputed || lab_.clock.now() <= master.disruptive_until);
    const std::string found =
        (has_excused_forwarding_loop_ ? "" : forwarding) + (has_excused_credit_loop_ ? "" : credit);
    if (!found.empty())
        violation_ =
            fmt::format("after a Set on {} at {:.4f} s: {}", fabric[node].name(), in_seconds(lab_.clock.now()), found);
}

}  // namespace weft
