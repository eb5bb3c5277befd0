// Which of a subnet's managers is the master: the SMInfo state machine.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "election/peer.hpp"
#include "election/sm_info.hpp"
#include "replication/replication.hpp"

namespace weft {

class Election {
public:
    struct Hooks {
        /// The state has changed between sweeps, or under one. What is known of the fabric is void.
        Action start_over;
        /// Another manager has news: ask them all again.
        Action look_again;
    };

    /// Gets why the heir has not taken the subnet, or nothing.
    using OnHandedOver = std::function<void(const std::string& problem)>;

    Election(SweepContext& context, Transport& transport, State& stored, replication::Replication& replication,
             Hooks hooks);

    /// Asks the managers in the model, and settles our state. Those known already are asked only if `ask_all`.
    /// New ones are looked for among these nodes.
    Task hold(bool ask_all, std::vector<NodeId> nodes);
    /// Answers a Get or Set of SMInfo.
    void receive(const Address& from, const Mad& request);
    /// For a master that has stood still: asks the managers that it trusts whether one has given it up.
    TaskFor<bool> finds_successor();
    /// Whether a request with this SMInfo says that one of our standbys has become master.
    bool claims_our_place(const SmInfo& asker) const;
    /// Back to the start, as when our own link is gone.
    void resign();
    /// While we cannot manage the subnet although SMPs reach us, others must not stand by for us.
    void keep_quiet(bool is_quiet) { is_quiet_ = is_quiet; }
    /// Takes no part until another manager says so.
    void deactivate() { enter(SmState::not_active); }
    /// We cannot go on as master: hands over if there is a standby to trust. Until `rejoin`, others see us as not
    /// active and do not hand back, but we still take over from a master that dies.
    void step_down(std::string_view cause);
    void rejoin() { stepped_down_.clear(); }
    /// Why the subnet cannot be handed to this manager, or empty. An operator who names it needs no other trust.
    std::string objection_to(Guid heir) const;
    /// The highest in rank without an objection, or 0.
    Guid best_heir(bool must_be_trusted) const;
    /// For a master, and an heir without an objection. Unless we are leaving, the subnet stays there whatever the
    /// ranks.
    void hand_over(Guid heir, bool is_leaving, const OnHandedOver& done);
    /// A manager with our key hands over. Returns whether we take the subnet.
    bool take_over(Guid predecessor, bool stays);
    /// We have copied the master's state, or cannot.
    void caught_up();
    /// Whether the fabric lacks the partitions that we have. Standing by for such a master earns it no trust.
    void note_leader_has_opened(bool has_opened);
    /// The ports now name us as their manager. If ours names another later, that one has overwritten it.
    void note_programmed() {
        has_programmed_ = true;
        is_newly_elected_ = false;
    }

    SmState state() const { return state_; }
    /// A master leaves the fabric alone while a second one has yet to hand over.
    bool may_write() const { return state_ == SmState::master && !has_rival_; }
    /// Counts the times that we have become master, or been handed a subnet.
    std::uint64_t term() const { return term_; }
    std::vector<PeerManager> peers() const;
    /// As others see it.
    unsigned priority() const { return own_info().priority; }
    /// Whom we stand by for, or 0.
    Guid leader() const { return leader_; }
    /// Whether it would get the subnet if it outranked us.
    bool trusts(Guid guid) const { return peers_.contains(guid) && is_trusted(peers_.at(guid)); }
    /// Whether a new master takes in this manager's state. `has_led_since` if that has been master after us.
    bool may_inherit_from(Guid guid, bool has_led_since) const;
    /// Its switch names it as the manager, so it has been master there since we last wrote to that.
    bool is_named_by_its_switch(Guid guid) const { return peers_.contains(guid) && peers_.at(guid).has_foothold; }
    /// One sentence for each manager that the operator should stop or allow.
    std::vector<Problem> problems() const;
    /// Whom we stand by for, if that has our `sm_key`. Otherwise 0.
    Guid trusted_leader() const {
        return peers_.contains(leader_) && shares_key(peers_.at(leader_).info) ? leader_ : 0;
    }

private:
    /// A master that is going to hand over has done so by then.
    static constexpr auto kHandoverTime = 3s;

    struct Peer {
        std::string name;
        Target target;
        Lid lid = 0;
        SmInfo info;
        bool answers = false;
        bool answered_before = false;
        /// Our own port has it as its master.
        bool is_named_master = false;
        /// Its switch names it as the manager.
        bool has_foothold = false;
        /// The switch at the other end of its cable, and the modifier for that port's PortInfo.
        std::optional<std::pair<Target, std::uint32_t>> switch_port;

        bool is_in(SmState state) const { return answers && info.state == state; }
    };

    SmState shown_state() const;
    SmInfo own_info() const { return info_as(state_); }
    SmInfo info_as(SmState state) const;
    bool has_secret() const { return !context_.settings->manager_secret.empty(); }
    bool shares_key(const SmInfo& other) const;
    /// By `allowed_sm_guids`.
    bool is_excluded(Guid guid) const;
    /// It has the secret, if there is one, and `allowed_sm_guids` names it. Without either, we have stood by for it.
    bool is_known(const Peer& peer) const;
    /// Whether it gets the subnet if it outranks us.
    bool is_trusted(const Peer& peer) const;
    bool has_our_port(const Peer& peer) const;
    bool must_wait_for(const Peer& master) const;
    Problem problem_with(const Peer& peer) const;
    void ask(Batch& batch, const Peer& peer, std::function<void(const Reply&)> on_reply);
    void record(Guid guid, const Reply& reply);
    void report_odd_peers();
    template <typename Test>
    const Peer* best_peer(Test test) const {
        const Peer* best = nullptr;
        for (const auto& [guid, peer] : peers_)
            if (test(peer) && (!best || peer.info.outranks(best->info))) best = &peer;
        return best;
    }
    std::vector<replication::Replication::Sighting> other_wefts() const;

    void decide_as_newcomer();
    void decide_as_master();
    /// For how long the managers that are neither standby nor inactive have been as they are. Nothing if there are
    /// none.
    std::optional<Duration> unsettled_for();
    bool must_put_off_handover() const;
    void enter(SmState state);
    void stand_by(const Peer& leader);
    void trust_if_master(const Peer& leader);
    void poll_leader();
    void check_leaders_link(const OnReply& judge);
    void judge_leader(const Reply& reply);
    void announce_to(const Peer& master);
    void pass_to(const Peer& heir, bool stays, const OnHandedOver& done = {});
    /// Others see us as not active, and so do not hand back.
    void withdraw(std::string_view cause, Level level);
    void accept_handover(Guid predecessor);
    void command(const Peer& peer, SmCommand what, OnHandedOver done);
    void report_failed_handover(const std::string& name, const std::string& problem);
    std::uint16_t obey(SmCommand what, const SmInfo& sender);
    void notice(const SmInfo& asker);

    SweepContext& context_;
    Transport& transport_;
    Hooks hooks_;
    State& stored_;
    replication::Replication& replication_;
    SmState state_ = SmState::discovering;
    std::map<Guid, Peer> peers_;
    std::uint64_t term_ = 0;
    /// The port that we had when this term began.
    Guid elected_on_ = 0;
    bool has_rival_ = false;
    bool has_programmed_ = false;
    std::map<Guid, SmState> unsettled_;
    Time unsettled_since_{};
    /// A master that took the subnet from us. Standing by for it earns it no trust.
    Guid usurper_ = 0;
    Guid opener_ = 0;
    /// A standby that outranks its master shows itself as discovering until then, to put the handover off.
    bool is_catching_up_ = false;
    /// Why we have stepped down, or empty.
    std::string stepped_down_;
    std::optional<Time> last_step_down_;
    bool has_decided_ = false;
    /// Whom a standby watches.
    Guid leader_ = 0;
    unsigned missed_polls_ = 0;
    /// A leader whose silence has been waited out.
    Guid given_up_ = 0;
    /// Who handed over and awaits our acknowledgement.
    Guid predecessor_ = 0;
    /// Whom we have handed over to, until our first poll of it.
    Guid heir_ = 0;
    /// An operator has put the subnet here, so rank does not move it.
    bool keeps_subnet_ = false;
    /// We were not master before this term, and have programmed nothing in it.
    bool is_newly_elected_ = false;
    std::string last_report_;
    std::set<Problem> problems_;
    bool is_quiet_ = false;
    Timer timer_;
    /// Runs while a poll is unanswered.
    Timer overdue_;
    /// Gathers the news that other managers bring.
    Timer news_;
    /// For what no sweep waits for.
    Batch background_;
};

}  // namespace weft
