// The election: passing the subnet on.
#include "election/election.hpp"

namespace weft {

/// We step down first. If the command is lost, both sides see a subnet without a master, and elect one.
void Election::pass_to(const Peer& heir, bool stays, const OnHandedOver& done) {
    const auto conclude = [this, name = heir.name, guid = heir.info.guid, done](const std::string& problem) {
        if (done) done(problem);
        report_failed_handover(name, problem);
        if (!problem.empty() && heir_ == guid) heir_ = 0;
    };
    const bool is_sealed = replication_.is_proven(heir.info.guid) && (stays || has_secret());
    if (is_sealed)
        replication_.partner(heir.info.guid)->hand_over(stays, conclude);
    else
        command(heir, SmCommand::handover, conclude);
    stand_by(heir);
    heir_ = heir.info.guid;
}

void Election::report_failed_handover(const std::string& name, const std::string& problem) {
    if (problem.empty()) return;
    context_.events.emit(event::kOtherManager, "the subnet manager on {} did not take part in a handover: {}", name,
                         problem);
}

void Election::step_down(std::string_view cause) {
    // A standby that does not take the subnet must not keep us going in circles.
    constexpr auto kLeastInterval = 60s;
    const Time now = context_.scheduler.now();
    const Peer* heir = best_peer([&](const Peer& p) { return p.is_in(SmState::standby) && is_trusted(p); });
    if (!heir || (last_step_down_ && now - *last_step_down_ < kLeastInterval)) return;
    last_step_down_ = now;
    pass_to(*heir, false);
    withdraw(cause, Level::error);
    hooks_.start_over();
}

void Election::withdraw(std::string_view cause, Level level) {
    stepped_down_ = fmt::format(
        "this manager has stepped down, as {}; it takes the subnet back only after a reload, or if the master dies",
        cause);
    context_.events.emit(event::kSmState.at(level), "{}", stepped_down_);
}

std::string Election::objection_to(Guid heir) const {
    if (!peers_.contains(heir) || !peers_.at(heir).answers) return "it does not answer";
    const Peer& peer = peers_.at(heir);
    if (is_excluded(heir)) return "allowed_sm_guids lacks it";
    if (replication_.partner(heir) && replication_.partner(heir)->is_unreachable()) return "it does not answer";
    if (!shares_key(peer.info)) return "it has another sm_key";
    if (has_secret() && !replication_.is_proven(heir)) return "it does not have the secret of our manager_secret_file";
    // One that outranks us shows itself as discovering whenever it is a change behind.
    const bool is_catching_up = peer.info.state == SmState::discovering && replication_.is_proven(heir);
    return peer.info.state == SmState::standby || is_catching_up ? "" : "it is not standing by";
}

Guid Election::best_heir(bool must_be_trusted) const {
    const Peer* heir = best_peer(
        [&](const Peer& p) { return objection_to(p.info.guid).empty() && (!must_be_trusted || is_trusted(p)); });
    return heir ? heir->info.guid : 0;
}

void Election::hand_over(Guid heir, bool is_leaving, const OnHandedOver& done) {
    const Peer& peer = peers_.at(heir);
    context_.events.emit(event::kSmState.about(heir), "handing the subnet over to {}", peer.name);
    const bool can_keep_it = replication_.is_proven(heir);
    const bool would_return = !can_keep_it && info_as(SmState::standby).outranks(peer.info);
    pass_to(peer, !is_leaving, done);
    if (is_leaving) withdraw("it is stopping", Level::verbose);
    if (would_return && !is_leaving)
        withdraw("weftctl has handed the subnet to a manager that would give it back", Level::info);
    hooks_.start_over();
}

bool Election::take_over(Guid predecessor, bool stays) {
    if (is_quiet_ || is_excluded(predecessor) || state_ == SmState::not_active) return false;
    accept_handover(predecessor);
    keeps_subnet_ = stays;
    return true;
}

void Election::accept_handover(Guid predecessor) {
    // A command may arrive twice.
    if (state_ == SmState::master && predecessor_ == predecessor) return;
    predecessor_ = predecessor;
    peers_.clear();
    enter(SmState::master);
    hooks_.start_over();
}

}  // namespace weft
