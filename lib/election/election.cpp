// The election: asking the others, and deciding.
#include "election/election.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

constexpr auto kWeftPollInterval = 250ms;
/// While another manager is about to change its state.
constexpr auto kLookAgainAfter = 1s;

std::string_view name_of(SmState state) {
    constexpr std::array kNames{"NOT-ACTIVE", "DISCOVERING", "STANDBY", "MASTER"};
    return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace

Election::Election(SweepContext& context, Transport& transport, Hooks hooks)
    : context_(context),
      transport_(transport),
      hooks_(std::move(hooks)),
      timer_(context.scheduler),
      background_(context.smps) {}

SmInfo Election::own_info() const {
    // Others watch the count to tell a live master from a hung one.
    const auto activity = std::chrono::duration_cast<std::chrono::milliseconds>(context_.scheduler.now()).count();
    return {transport_.local_port().guid,
            context_.settings->sm_key,
            static_cast<std::uint32_t>(activity),
            context_.settings->sm_priority,
            is_catching_up_ ? SmState::discovering : state_,
            true};
}

bool Election::shares_key(const SmInfo& other) const {
    return context_.settings->sm_key == 0 || other.key == context_.settings->sm_key;
}

std::vector<PeerManager> Election::peers() const {
    std::vector<PeerManager> result;
    result.reserve(peers_.size());
    for (const auto& [guid, peer] : peers_)
        result.push_back({guid, peer.name, peer.info.state, peer.info.priority, peer.answers});
    return result;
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
}

Task Election::hold(bool ask_all) {
    const Fabric& fabric = context_.fabric;
    std::map<Guid, Peer> before = std::exchange(peers_, {});
    Batch batch(context_.smps);
    for (const PortRef port : fabric.end_ports()) {
        if (port == fabric.local || !fabric.can(port, capability::kIsSm) || context_.settings->ignore_other_sm)
            continue;
        const Guid guid = fabric[port].guid;
        const bool is_new = !before.contains(guid) || state_ != SmState::master;
        Peer& peer = peers_[guid] = before[guid];
        peer.name = fabric.name(port);
        peer.target = target_of(fabric, port);
        peer.lid = fabric[port].lid();
        peer.is_named_master = peer.lid != 0 && peer.lid == fabric[fabric.local].info[IB_PORT_SMLID_F];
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
    report_odd_peers();
    if (state_ == SmState::master)
        decide_as_master();
    else if (state_ != SmState::not_active)
        decide_as_newcomer();
}

void Election::report_odd_peers() {
    std::vector<std::string> oddities;
    for (const auto& [guid, peer] : peers_) {
        if (!peer.answers) oddities.push_back(peer.name + " says it runs a subnet manager, which does not answer");
        if (peer.answers && !shares_key(peer.info)) oddities.push_back(peer.name + " runs one with another sm_key");
    }
    const std::string report = join(oddities, ", ");
    if (std::exchange(last_report_, report) != report && !report.empty())
        context_.log(Level::warning, "other subnet managers: {}; stop or mend them", report);
}

template <typename Test>
const Election::Peer* Election::best_peer(Test test) const {
    const Peer* best = nullptr;
    for (const auto& [guid, peer] : peers_)
        if (test(peer) && (!best || peer.info.outranks(best->info))) best = &peer;
    return best;
}

void Election::decide_as_newcomer() {
    has_decided_ = true;
    const SmInfo own = own_info();
    // Even a master with another key is left in peace: two masters would ruin the subnet.
    const Peer* leader = best_peer([](const Peer& p) { return p.answers && p.info.state == SmState::master; });
    // Other managers may be silent for as long as they route.
    if (!leader)
        leader = best_peer([&](const Peer& p) { return !p.answers && p.is_named_master && p.info.guid != given_up_; });
    if (!leader)
        leader = best_peer([&](const Peer& p) {
            return p.answers && p.info.state != SmState::not_active && shares_key(p.info) && p.info.outranks(own);
        });
    if (!leader) return enter(SmState::master);
    stand_by(*leader);
    is_catching_up_ = leader->answers && leader->info.state == SmState::master && own.outranks(leader->info);
}

void Election::caught_up() {
    if (std::exchange(is_catching_up_, false) && peers_.contains(leader_)) announce_to(peers_.at(leader_));
}

void Election::decide_as_master() {
    const SmInfo own = own_info();
    const auto best_in = [&](SmState state) {
        return best_peer([&](const Peer& p) { return p.answers && shares_key(p.info) && p.info.state == state; });
    };
    if (const auto found = peers_.find(std::exchange(predecessor_, 0)); found != peers_.end())
        command(found->second, SmCommand::acknowledge);
    const Peer* rival = best_in(SmState::master);
    const Peer* successor = rival ? rival : best_in(SmState::standby);
    if (successor && successor->info.outranks(own)) {
        // We step down first. If the Set is lost, both sides see a subnet without a master, and elect one.
        command(*successor, SmCommand::handover);
        return stand_by(*successor);
    }
    const bool had_rival = std::exchange(has_rival_, rival != nullptr);
    if (rival && !had_rival)
        context_.log(Level::warning, "{} runs a second master, of lower rank; waiting for it to hand over",
                     rival->name);
    if (rival) announce_to(*rival);
    const Peer* starting = best_in(SmState::discovering);
    if (rival || (starting && starting->info.outranks(own))) timer_.start(kLookAgainAfter, hooks_.look_again);
}

void Election::enter(SmState state) {
    timer_.stop();
    has_rival_ = is_catching_up_ = false;
    leader_ = 0;
    if (std::exchange(state_, state) != state) context_.log(Level::milestone, "Entering {} state", name_of(state));
}

void Election::resign() {
    if (state_ != SmState::not_active) enter(SmState::discovering);
    peers_.clear();
}

void Election::stand_by(const Peer& leader) {
    if (state_ != SmState::standby)
        context_.log(Level::info, "standing by for the subnet manager on {} ({:#018x}, priority {})", leader.name,
                     leader.info.guid, leader.info.priority);
    enter(SmState::standby);
    leader_ = leader.info.guid;
    given_up_ = 0;
    missed_polls_ = 0;
    poll_leader();
}

void Election::poll_leader() {
    const Duration slow = std::chrono::milliseconds(context_.settings->sminfo_polling_timeout);
    timer_.start(peers_.at(leader_).info.is_weft ? std::min<Duration>(kWeftPollInterval, slow) : slow, [this] {
        const auto found = peers_.find(leader_);
        if (found == peers_.end()) return;  // A sweep is under way, and will decide anew.
        ask(background_, found->second, [this, asked = leader_](const Reply& reply) {
            if (asked == leader_ && peers_.contains(asked) && !timer_.running()) judge_leader(reply);
        });
    });
}

void Election::judge_leader(const Reply& reply) {
    record(leader_, reply);
    const Peer& leader = peers_.at(leader_);
    missed_polls_ = reply.ok() ? 0 : missed_polls_ + 1;
    const bool leads = leader.info.state == SmState::master ||
                       (leader.info.state != SmState::not_active && leader.info.outranks(own_info()));
    const bool may_be_busy =
        !reply.answered && !leader.info.is_weft && missed_polls_ <= context_.settings->polling_retry_number;
    if (reply.ok() ? leads : may_be_busy) return poll_leader();
    context_.log(Level::warning, "the subnet manager on {} {}; looking for another master", leader.name,
                 reply.ok() ? "is no longer master" : "does not answer");
    if (!reply.ok()) given_up_ = leader_;
    enter(SmState::discovering);
    hooks_.start_over();
}

}  // namespace weft
