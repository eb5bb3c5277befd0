// What a new master makes of the tables that it finds running.
//
// Forwarding tables can be read, but path SLs cannot. They are known if we stored them, if we copied them together with
// the very tables on the wire, or if our engine, asked what the last master's was asked, gives those tables.
#pragma once

#include <map>

#include "plan/plan.hpp"
#include "routing/host/router.hpp"
#include "state/routing_record.hpp"

namespace weft {

/// `record` is what the last run stored or the last master gave us, or null.
class Takeover {
public:
    using NetworkPtr = std::shared_ptr<const routing::Network>;
    using TablesPtr = std::shared_ptr<const routing::Tables>;

    struct Result {
        routing::Outcome outcome;
        /// The routing on the wire, if that has been reproduced and is for an earlier state of the fabric.
        TablesPtr predecessor;
    };

    /// `last_seen` is the network as we saw it while standing by, and `copied_lfts` go with the record. Each may be
    /// null.
    Takeover(const Fabric& fabric, NetworkPtr network, NetworkPtr last_seen,
             std::shared_ptr<const RoutingRecord> record, const std::map<Guid, LftRow>* copied_lfts,
             std::shared_ptr<const routing::Router> router);

    bool is_running() const { return !held_.empty(); }
    bool settings_differ() const { return record_ && record_->fingerprint != router_->fingerprint(); }
    /// The record is of the tables on the wire: nobody else has been master since our last run, or they are as copied.
    bool is_ours() const { return is_ours_; }
    /// Another Weft has been master, and we have a copy of its routing, though perhaps not the latest.
    bool follows_copy() const { return follows_copy_; }
    Result run() const;
    /// For when no engine can route the fabric as it is: the tables on the wire, with the SLs that go with them. Null
    /// if those cannot be known. `earlier` are guesses at the network that the tables were made for, and may be null.
    TablesPtr tables_in_force(const std::vector<NetworkPtr>& earlier) const;

private:
    /// A port's SL towards its manager: the only path SLs that are on the wire.
    struct SlSample {
        Guid source_switch;
        Lid manager;
        unsigned sl;
    };

    bool holds(const std::map<Guid, LftRow>& lfts) const;
    std::vector<routing::Uplink> stored_tree() const;
    routing::Outcome restart() const;
    Result succeed() const;
    Result recognise(const routing::Outcome& fresh) const;
    TablesPtr with_held_rows(routing::Tables tables) const;
    bool is_on_the_wire(const routing::Tables& tables) const;
    bool fits_samples(const routing::Tables& tables) const;
    bool keeps_stored_sls(const routing::Tables& tables) const;
    routing::Tables stored_tables() const;
    std::vector<routing::Row> held_rows() const;

    NetworkPtr network_;
    NetworkPtr last_seen_;
    std::shared_ptr<const RoutingRecord> record_;
    std::shared_ptr<const routing::Router> router_;
    /// The tables of running switches, up to LinearFDBTop, and without the routes of jobs.
    std::map<Guid, routing::Row> held_;
    /// The copied LFTs, if the switches have moved on since.
    std::map<Guid, LftRow> outdated_copy_;
    std::vector<SlSample> samples_;
    bool is_ours_;
    bool follows_copy_ = false;
};

/// What a later takeover needs to know about these tables.
RoutingRecord record_of(const RoutingBasis& basis);

/// As far as LinearFDBTop lets the switch use `row`.
routing::Row visible_part(const Node& node, const Bytes& row);

}  // namespace weft
