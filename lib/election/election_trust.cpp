// The election: which other managers may have the subnet, and what the operator is told of the rest.
#include "election/election.hpp"
#include "policy/partitions.hpp"

namespace weft {

bool Election::shares_key(const SmInfo& other) const {
    // A manager hides its sm_key from one that has missed a change of M_Keys.
    if (has_secret() && replication_.is_proven(other.guid)) return true;
    return context_.settings->sm_key == 0 || other.key == context_.settings->sm_key;
}

bool Election::is_excluded(Guid guid) const { return context_.settings->excludes_manager(guid); }

bool Election::is_known(const Peer& peer) const {
    const Guid guid = peer.info.guid;
    if (has_secret()) return replication_.is_proven(guid) && !is_excluded(guid);
    return context_.settings->allowed_sm_guids ? !is_excluded(guid) : stored_.has_stood_by_for(guid);
}

/// Any host can read `sm_key` and start a manager, which would open the partitions.
bool Election::is_trusted(const Peer& peer) const {
    const Settings& settings = *context_.settings;
    const bool trusts_anybody = !settings.vouches_for_managers() && !settings.partitions->separates_hosts();
    return shares_key(peer.info) && (trusts_anybody || is_known(peer));
}

/// One that has led since could as well have been master still when we started, and then we would stand by for it.
bool Election::may_inherit_from(Guid guid, bool has_led_since) const {
    if (!peers_.contains(guid) || !peers_.at(guid).answers) return false;
    return trusts(guid) || (is_newly_elected_ && has_led_since && guid != opener_);
}

void Election::trust_if_master(const Peer& leader) {
    const Guid guid = leader.info.guid;
    if (leader.is_in(SmState::master) && guid != usurper_ && guid != opener_) stored_.remember_master(guid);
}

void Election::note_leader_has_opened(bool has_opened) {
    opener_ = has_opened ? leader_ : 0;
    stored_.forget_master(opener_);
}

/// After a merge, two masters may have the same LID.
bool Election::has_our_port(const Peer& peer) const {
    return peer.is_named_master && peer.lid != context_.fabric[context_.fabric.local].lid();
}

/// Two masters that both write ruin a subnet, but a host that merely claims to be one must not stop our repairs.
bool Election::must_wait_for(const Peer& master) const {
    if (has_programmed_ && has_our_port(master)) return true;
    // This one waits for a handover that it will not get.
    if (shares_key(master.info) && master.info.outranks(own_info())) return false;
    // Two that have just been elected have no foothold yet.
    const bool is_race = !has_programmed_ && context_.scheduler.now() - unsettled_since_ < kHandoverTime;
    return master.has_foothold || (is_race && is_trusted(master));
}

Problem Election::problem_with(const Peer& peer) const {
    const bool is_master = peer.is_in(SmState::master);
    if (!is_master && !peer.is_in(SmState::standby)) return {};
    const std::string guid = guid_text(peer.info.guid);
    if (state_ == SmState::master && is_master && must_wait_for(peer))
        return {"second_master",
                fmt::format("{} ({}) runs a second master, so nothing is written until it hands over or is stopped",
                            peer.name, guid),
                {peer.info.guid}};
    if (is_excluded(peer.info.guid))
        return {"manager_untrusted",
                fmt::format("allowed_sm_guids lacks the {} on {}, which is ignored; add {}, or stop that manager",
                            is_master ? "second master" : "standby", peer.name, guid),
                {peer.info.guid}};
    if (state_ != SmState::master) return {};
    const bool is_passed_over = shares_key(peer.info) && peer.info.outranks(own_info()) && !is_trusted(peer);
    if (is_passed_over && has_secret())
        return {"manager_untrusted",
                fmt::format("the subnet manager on {} outranks this one, but is not handed the subnet, as it does not "
                            "have the secret "
                            "of our manager_secret_file; stop it, or give it the secret",
                            peer.name),
                {peer.info.guid}};
    if (is_passed_over)
        return {"manager_untrusted",
                fmt::format(
                    "the subnet manager on {} outranks this one, but is not handed the subnet, as it could open the "
                    "partitions; stop it, or allow it by naming {} and your other managers in allowed_sm_guids",
                    peer.name, guid),
                {peer.info.guid}};
    if (!is_master) return {};
    return {"second_master",
            fmt::format("{} ({}) claims to run a second master; stop it", peer.name, guid),
            {peer.info.guid}};
}

std::vector<Problem> Election::problems() const {
    std::vector<Problem> all(problems_.begin(), problems_.end());
    if (!stepped_down_.empty()) all.emplace_back(FindingCode("stepped_down"), stepped_down_);
    return all;
}

void Election::report_odd_peers() {
    std::vector<std::string> oddities;
    std::set<Problem> problems;
    for (const auto& [guid, peer] : peers_) {
        // A manager that exits may have shown IsSM a moment ago. A master soon looks again, and then knows.
        const bool may_be_exiting = peer.answered_before && state_ == SmState::master;
        if (!peer.answers && !may_be_exiting)
            oddities.push_back(peer.name + " says it runs a subnet manager, which does not answer");
        if (peer.answers && !shares_key(peer.info)) oddities.push_back(peer.name + " runs one with another sm_key");
        problems.insert(problem_with(peer));
    }
    problems.erase(Problem{});
    for (const Problem& problem : problems)
        if (!problems_.contains(problem)) context_.events.emit(event::kOtherManager, "{}", problem.text);
    problems_ = std::move(problems);
    const std::string report = join(oddities, ", ");
    if (report != last_report_ && !report.empty())
        context_.events.emit(event::kOtherManager, "other subnet managers: {}; stop or mend them", report);
    last_report_ = report;
}

}  // namespace weft
