// Which of a subnet's managers is the master: the SMInfo state machine.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "election/peer.hpp"
#include "election/sm_info.hpp"
#include "state/state.hpp"

namespace weft {

class Election {
public:
    struct Hooks {
        /// The state has changed between sweeps, or under one. What is known of the fabric is void.
        Action start_over;
        /// Another manager has news: ask them all again.
        Action look_again;
    };

    Election(SweepContext& context, Transport& transport, State& stored, Hooks hooks);

    /// Asks the managers in the model, and settles our state. Those known already are asked only if `ask_all`.
    Task hold(bool ask_all);
    /// Answers a Get or Set of SMInfo.
    void receive(const Address& from, const Mad& request);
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
    /// We have copied what the master's clients registered, or cannot.
    void caught_up();
    /// Whether the fabric lacks the partitions that we have. Standing by for such a master earns it no trust.
    void note_leader_has_opened(bool has_opened);
    /// The ports now name us as their manager. If ours names another later, that one has overwritten it.
    void note_programmed() { has_programmed_ = true; }

    SmState state() const { return state_; }
    /// A master leaves the fabric alone while a second one has yet to hand over.
    bool may_write() const { return state_ == SmState::master && !has_rival_; }
    /// Counts the times that we have become master, or been handed a subnet.
    std::uint64_t term() const { return term_; }
    std::vector<PeerManager> peers() const;
    /// One sentence for each manager that the operator should stop or allow.
    std::vector<std::string> problems() const;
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
        /// Our own port has it as its master.
        bool is_named_master = false;
        /// Its switch names it as the manager.
        bool has_foothold = false;

        bool is_in(SmState state) const { return answers && info.state == state; }
    };

    SmState shown_state() const;
    SmInfo own_info() const;
    bool shares_key(const SmInfo& other) const;
    /// By `allowed_sm_guids`.
    bool is_excluded(Guid guid) const;
    /// `allowed_sm_guids` names it or, without that key, we have stood by for it.
    bool is_known(const Peer& peer) const;
    /// Whether it gets the subnet if it outranks us.
    bool is_trusted(const Peer& peer) const;
    bool has_our_port(const Peer& peer) const;
    bool must_wait_for(const Peer& master) const;
    std::string problem_with(const Peer& peer) const;
    void ask(Batch& batch, const Peer& peer, std::function<void(const Reply&)> on_reply);
    void record(Guid guid, const Reply& reply);
    void report_odd_peers();
    template <typename Test>
    const Peer* best_peer(Test test) const;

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
    void judge_leader(const Reply& reply);
    void announce_to(const Peer& master);
    void command(const Peer& peer, SmCommand what);
    std::uint16_t obey(SmCommand what, const SmInfo& sender);
    void notice(const SmInfo& asker);

    SweepContext& context_;
    Transport& transport_;
    Hooks hooks_;
    State& stored_;
    SmState state_ = SmState::discovering;
    std::map<Guid, Peer> peers_;
    std::uint64_t term_ = 0;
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
    std::string last_report_;
    std::set<std::string> problems_;
    bool is_quiet_ = false;
    Timer timer_;
    /// Gathers the news that other managers bring.
    Timer news_;
    /// For what no sweep waits for.
    Batch background_;
};

}  // namespace weft
