// The election: asking the others, and deciding.
#include "election/election.hpp"

#include "base/text.hpp"
#include "mad/sm_state_words.hpp"
#include "plan/m_key_plan.hpp"

namespace weft {
namespace {

constexpr auto kWeftPollInterval = 250ms;
/// A master whose link fails is on its spare port by then.
constexpr Duration kTimeToChangePorts = 400ms;
/// While another manager is about to change its state.
constexpr Duration kLookAgainAfter = 1s;
constexpr Duration kLongestLookAgain = 8s;
/// A manager that starts may ignore us, write to the fabric and go, and no trap would reach us any more.
constexpr auto kWatchNewcomersFor = 60s;

/// After a merge two masters may have the same LID, and then only a switch that we have not set up tells.
bool has_foothold(const Fabric& fabric, PortRef manager) {
    const Port& neighbour = fabric[manager.number == 0 ? manager : fabric.end_port_of(fabric[manager].peer)];
    const Lid lid = fabric[manager].lid();
    return lid != 0 && neighbour.info[IB_PORT_SMLID_F] == lid && neighbour.written.port_info == 0;
}

}  // namespace

Election::Election(SweepContext& context, Transport& transport, State& stored, replication::Replication& replication,
                   Hooks hooks)
    : context_(context),
      transport_(transport),
      hooks_(std::move(hooks)),
      stored_(stored),
      replication_(replication),
      timer_(context.scheduler),
      overdue_(context.scheduler),
      news_(context.scheduler),
      background_(context.smps) {}

SmState Election::shown_state() const {
    if (!stepped_down_.empty()) return SmState::not_active;
    return is_catching_up_ ? SmState::discovering : state_;
}

SmInfo Election::info_as(SmState state) const {
    const Settings& settings = *context_.settings;
    const bool has_master_priority = state == SmState::master && settings.master_sm_priority != 0;
    // Others watch the count to tell a live master from a hung one.
    const auto activity = std::chrono::duration_cast<std::chrono::milliseconds>(context_.scheduler.now()).count();
    return {transport_.local_port().guid,
            settings.sm_key,
            static_cast<std::uint32_t>(activity),
            has_master_priority ? settings.master_sm_priority : settings.sm_priority,
            shown_state(),
            true};
}

std::vector<PeerManager> Election::peers() const {
    std::vector<PeerManager> result;
    result.reserve(peers_.size());
    const StateVersion latest =
        replication_.is_proven(leader_) ? replication_.partner(leader_)->standing()->version : stored_.version();
    for (const auto& [guid, peer] : peers_) {
        result.push_back({guid, peer.name, peer.info.state, peer.info.priority, peer.answers});
        if (!replication_.is_proven(guid)) continue;
        const StateVersion version = replication_.partner(guid)->standing()->version;
        result.back().version = version.text();
        result.back().changes_behind = version.changes_behind(latest);
    }
    return result;
}

std::vector<replication::Replication::Sighting> Election::other_wefts() const {
    std::vector<replication::Replication::Sighting> wefts;
    for (const auto& [guid, peer] : peers_)
        if (peer.info.is_weft && (has_secret() || shares_key(peer.info)) && !is_excluded(guid))
            wefts.push_back({guid, peer.name, peer.target, peer.answers});
    return wefts;
}

/// The question says who asks, so that the other side learns of us even if every trap is lost.
void Election::ask(Batch& batch, const Peer& peer, std::function<void(const Reply&)> on_reply) {
    SmInfo asker = own_info();
    asker.key = 0;
    batch.get(peer.target, SmpAttribute::sm_info, 0, std::move(on_reply), asker.encode());
}

void Election::record(Guid guid, const Reply& reply) {
    const auto found = peers_.find(guid);
    if (found == peers_.end()) return;
    Peer& peer = found->second;
    peer.answers = reply.ok();
    if (reply.ok()) peer.info = SmInfo::decode(reply.data, SmInfoIn::reply);
    if (reply.answered && !reply.ok()) peer.is_named_master = false;  // The kernel says that nobody is there.
    peer.info.guid = guid;
    // It hides its sm_key, so its port may have got a new M_Key since we read it.
    if (reply.ok() && peer.info.key == 0 && context_.settings->m_key_per_port)
        peer.target.m_key = seed_of(*context_.settings).key_for(guid);
}

Task Election::hold(bool ask_all, std::vector<NodeId> nodes) {
    const Fabric& fabric = context_.fabric;
    std::map<Guid, Peer> before = std::exchange(peers_, {});
    for (const auto& [guid, peer] : before) {
        const NodeId node = fabric.find(peer.target.device);
        if (node != kNoNode && std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
    Batch batch(context_.smps);
    for (const PortRef port : fabric.end_ports(nodes)) {
        if (port == fabric.local || !fabric.can(port, capability::kIsSm) || context_.settings->ignore_other_sm)
            continue;
        const Guid guid = fabric[port].guid;
        const bool is_new = !before.contains(guid) || state_ != SmState::master;
        Peer& peer = peers_[guid] = before[guid];
        peer.answered_before = peer.answers;
        peer.name = fabric.name(port);
        peer.target = target_of(fabric, port);
        // A manager checks SMInfo against its configured key, also while its port has none and so takes any.
        if (peer.target.m_key == 0) peer.target.m_key = seed_of(*context_.settings).key_for(guid);
        peer.lid = fabric[port].lid();
        peer.is_named_master = peer.lid != 0 && peer.lid == fabric[fabric.local].info[IB_PORT_SMLID_F];
        peer.has_foothold = has_foothold(fabric, port);
        peer.switch_port.reset();
        if (const PortRef near = fabric[port].peer; near && fabric[near.node].is_switch())
            peer.switch_port.emplace(target_of(fabric, near), fabric.port_info_modifier(near));
        if (is_new || (ask_all && peer.answers)) {
            ask(batch, peer, [this, guid](const Reply& reply) { record(guid, reply); });
        } else if (ask_all) {
            ask(background_, peer, [this, guid](const Reply& reply) {
                record(guid, reply);
                if (reply.ok()) hooks_.look_again();
            });
        }
    }
    co_await batch.done();
    const auto wefts = other_wefts();
    co_await replication_.meet(wefts);
    if (state_ == SmState::master)
        decide_as_master();
    else if (state_ != SmState::not_active)
        decide_as_newcomer();
    report_odd_peers();
}

void Election::decide_as_newcomer() {
    has_decided_ = true;
    const SmInfo own = own_info();
    const auto best_allowed = [&](auto test) {
        return best_peer([&](const Peer& p) {
            // With a secret, any other manager counts only if it has the subnet already.
            const bool counts = !has_secret() || is_known(p) || (p.is_named_master && !p.is_in(SmState::standby));
            return counts && !is_excluded(p.info.guid) && test(p);
        });
    };
    // Even a master with another key is left in peace: two masters would ruin the subnet.
    const Peer* leader = best_allowed([](const Peer& p) { return p.is_in(SmState::master); });
    // Its answer may be from before our command reached it.
    if (!leader && peers_.contains(heir_)) leader = &peers_.at(heir_);
    // Other managers may be silent for as long as they route.
    if (!leader)
        leader =
            best_allowed([&](const Peer& p) { return !p.answers && p.is_named_master && p.info.guid != given_up_; });
    if (!leader)
        leader = best_allowed([&](const Peer& p) {
            // A stranger that polls slowly is not about to become master, so there is no race to avoid.
            const bool is_idle_stranger = p.is_in(SmState::standby) && !p.info.is_weft && !is_known(p);
            return p.answers && p.info.state != SmState::not_active && shares_key(p.info) && p.info.outranks(own) &&
                   !is_idle_stranger;
        });
    if (!leader) return enter(SmState::master);
    stand_by(*leader);
    is_catching_up_ = leader->is_in(SmState::master) && own.outranks(leader->info);
}

void Election::caught_up() {
    if (!is_catching_up_) return;
    is_catching_up_ = false;
    if (peers_.contains(leader_)) announce_to(peers_.at(leader_));
}

void Election::decide_as_master() {
    const SmInfo own = own_info();
    // A move to a spare port costs no rank against a standby. Two masters must agree, so they go by what they show.
    SmInfo elected = own;
    elected.guid = std::min(own.guid, elected_on_);
    const auto best_above = [&](SmState state) {
        const SmInfo& rank = state == SmState::master ? own : elected;
        return best_peer([&](const Peer& p) { return p.is_in(state) && p.info.outranks(rank) && is_trusted(p); });
    };
    if (peers_.contains(predecessor_))
        command(peers_.at(predecessor_), SmCommand::acknowledge,
                std::bind_front(&Election::report_failed_handover, this, peers_.at(predecessor_).name));
    predecessor_ = 0;

    const std::optional<Duration> waited = unsettled_for();
    const Peer* rival = best_peer([&](const Peer& p) { return p.is_in(SmState::master) && must_wait_for(p); });
    const Peer* successor = best_above(SmState::master);
    if (!successor && !rival && !keeps_subnet_) successor = best_above(SmState::standby);
    if (successor) return pass_to(*successor, false);

    // Two Wefts that do not know each other must not both wait for ever. The one that has lost its own port yields.
    if (rival && rival->info.is_weft && has_our_port(*rival) && !is_excluded(rival->info.guid) &&
        waited >= kHandoverTime) {
        context_.events.emit(event::kOtherManager.about(rival->info.guid),
                             "the subnet manager on {} has taken the subnet, and does not hand it over", rival->name);
        usurper_ = rival->info.guid;
        return stand_by(*rival);
    }
    has_rival_ = rival != nullptr;
    for (const auto& [guid, peer] : peers_)
        if (peer.is_in(SmState::master) && own.outranks(peer.info)) announce_to(peer);
    if (waited && (rival || best_above(SmState::discovering) || *waited < kWatchNewcomersFor))
        timer_.start(std::clamp(*waited / 2, kLookAgainAfter, kLongestLookAgain), hooks_.look_again);
}

std::optional<Duration> Election::unsettled_for() {
    std::map<Guid, SmState> unsettled;
    for (const auto& [guid, peer] : peers_)
        if (!peer.is_in(SmState::standby) && !peer.is_in(SmState::not_active)) unsettled[guid] = peer.info.state;
    if (unsettled != unsettled_) unsettled_since_ = context_.scheduler.now();
    unsettled_ = std::move(unsettled);
    if (unsettled_.empty()) return std::nullopt;
    return context_.scheduler.now() - unsettled_since_;
}

void Election::enter(SmState state) {
    timer_.stop();
    has_rival_ = has_programmed_ = is_catching_up_ = false;
    leader_ = 0;
    unsettled_.clear();
    if (state != SmState::standby) heir_ = 0;
    if (state != SmState::master) keeps_subnet_ = false;
    if (state == SmState::master) {
        is_newly_elected_ |= state_ != SmState::master;
        ++term_;
        elected_on_ = transport_.local_port().guid;
        rejoin();
    }
    if (state == state_) return;
    state_ = state;
    context_.events.emit(event::kSmState, "Entering {} state", words_for(state).log);
}

void Election::resign() {
    if (state_ != SmState::not_active) enter(SmState::discovering);
    peers_.clear();
    problems_.clear();
}

void Election::stand_by(const Peer& leader) {
    const bool is_new = state_ != SmState::standby || leader_ != leader.info.guid;
    // Another look at a silent master must not give it more time.
    if (!is_new && !leader.answers) {
        if (!timer_.running()) poll_leader();
        return;
    }
    if (is_new)
        context_.events.emit(event::kOtherManager.at(Level::info).about(leader.info.guid),
                             "standing by for the subnet manager on {} ({:#018x}, priority {})", leader.name,
                             leader.info.guid, leader.info.priority);
    enter(SmState::standby);
    leader_ = leader.info.guid;
    given_up_ = 0;
    missed_polls_ = 0;
    trust_if_master(leader);
    if (replication::Partner* partner = replication_.partner(leader_)) partner->greet_soon();
    poll_leader();
}

void Election::poll_leader() {
    const Duration slow = std::chrono::milliseconds(context_.settings->sminfo_polling_timeout);
    timer_.start(peers_.at(leader_).info.is_weft ? std::min<Duration>(kWeftPollInterval, slow) : slow, [this] {
        const auto found = peers_.find(leader_);
        if (found == peers_.end()) return;  // A sweep is under way, and will decide anew.
        const OnReply judge = [this, asked = leader_, is_judged = std::make_shared<bool>()](const Reply& reply) {
            if (std::exchange(*is_judged, true)) return;
            if (asked == leader_ && peers_.contains(asked) && !timer_.running()) judge_leader(reply);
        };
        const Settings& settings = *context_.settings;
        const Duration patience =
            std::chrono::milliseconds(settings.transaction_timeout) * (settings.transaction_retries + 1);
        overdue_.start(std::max(patience / 2, kTimeToChangePorts), [this, judge] { check_leaders_link(judge); });
        ask(background_, found->second, judge);
    });
}

/// A host that has lost power answers nothing, but its switch says so. Any other outcome leaves the poll its full time.
void Election::check_leaders_link(const OnReply& judge) {
    const auto found = peers_.find(leader_);
    if (found == peers_.end() || timer_.running() || !found->second.info.is_weft || !found->second.switch_port) return;
    const auto& [target, modifier] = *found->second.switch_port;
    background_.get(target, SmpAttribute::port_info, modifier, [judge](const Reply& reply) {
        if (reply.ok() && state_of(reply.data) == PortState::down) judge({});
    });
}

void Election::judge_leader(const Reply& reply) {
    overdue_.stop();
    heir_ = 0;
    const Peer& leader = peers_.at(leader_);
    const bool was_standby = leader.is_in(SmState::standby);
    record(leader_, reply);
    trust_if_master(leader);
    missed_polls_ = reply.ok() ? 0 : missed_polls_ + 1;
    const bool leads = leader.info.state == SmState::master ||
                       (leader.info.state != SmState::not_active && leader.info.outranks(own_info()));
    const bool may_be_busy =
        !reply.answered && !leader.info.is_weft && missed_polls_ <= context_.settings->polling_retry_number;
    // It has found a master, and only that one has a state to copy.
    if (leads && leader.is_in(SmState::standby) && !was_standby) hooks_.look_again();
    if (reply.ok() ? leads : may_be_busy) return poll_leader();
    context_.events.emit(event::kOtherManager.about(leader.info.guid),
                         "the subnet manager on {} {}; looking for another master", leader.name,
                         reply.ok() ? "is no longer master" : "does not answer");
    if (!reply.ok()) given_up_ = leader_;
    enter(SmState::discovering);
    hooks_.start_over();
}

}  // namespace weft
