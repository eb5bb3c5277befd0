// Another Weft manager: what we know of its state, what we copy from it, and what it copies from us.
#pragma once

#include "replication/transfer.hpp"
#include "state/state.hpp"

namespace weft::replication {

/// What the rest of the manager decides and does.
struct Hooks {
    std::function<Guid()> own_port;
    /// Whom we stand by for, or 0.
    std::function<Guid()> leader;
    /// Whether we would hand the subnet over to it.
    std::function<bool(Guid)> trusts;
    /// Nothing unless we are master. It is new each time that we become so.
    std::function<std::optional<std::uint64_t>()> election_term;
    /// The partitions are null if they are not to be taken.
    std::function<void(Guid from, const SharedState&)> take_decisions;
    std::function<void(const SharedState&)> take_records;
    /// Of a manager that we do not trust, only what takes rights away counts.
    std::function<void(Guid from, const Orders&)> take_withdrawals;
    /// Our state is of another subnet, and this one has a state of its own.
    Action drop_foreign_state;
    /// Returns whether we have taken the subnet.
    std::function<bool(Guid from, bool stays)> take_over;
    /// Something is new about a partner.
    Action changed;
};

/// What a new master takes from another manager before its term.
enum class Heritage : std::uint8_t {
    nothing,
    withdrawals,
    /// The orders, and all the rest if its version is newer.
    state,
};

/// What all partners have in common.
struct Home {
    bool is_master() const { return begun_term && begun_term == hooks.election_term(); }
    /// A state of another subnet has no version here.
    Standing standing(std::uint32_t stored_serial) const {
        if (state.is_foreign()) return {{}, false, serial, stored_serial, Orders{}.digest()};
        return {state.version(), is_master(), serial, stored_serial, orders_digest()};
    }
    /// Of all that managers merge: the orders, the jobs and the dismissals of hardware.
    std::uint64_t orders_digest() const;

    SweepContext& context;
    State& state;
    Hooks hooks;
    Key key{};
    /// It starts at random, so that what a partner has stored of an earlier run never passes for this one's.
    std::uint32_t serial = 1 + random_number() % (1U << 30);
    /// Of the partitions that a new master has inherited so far.
    StateVersion inherited;
    /// The election's term in which we have last begun one of the state's.
    std::optional<std::uint64_t> begun_term;
    std::shared_ptr<StateEncoder> encoder = std::make_shared<StateEncoder>();
};

class Partner {
public:
    /// `on_progress` is called whenever a step has ended, with whether it has brought news.
    Partner(Home& home, Guid guid, std::function<void(bool)> on_progress);

    void locate(std::string name, const Target& target);
    /// Tells it our standing, hears its own, and copies what is due.
    void greet_soon();
    void inherit(Heritage heritage);
    /// `done` gets why it has failed, or nothing.
    void hand_over(bool stays, std::function<void(std::string)> done);
    /// The answer to a call of its own.
    Bytes serve(Call call, Unpacker& fields);
    void note_stored();
    /// It has let an order's answer wait in vain. No other waits for it until it has caught up.
    void note_lapse() { has_lapsed_ = true; }

    const std::string& name() const { return name_; }
    /// Nothing unless its last answer has proved that it has our key.
    const std::optional<Standing>& standing() const { return standing_; }
    /// It has not answered, which is not the same as having no channel or another key.
    bool is_unreachable() const { return !standing_ && obstacle_.empty(); }
    bool is_greeting() const { return is_due_ || is_greeting_; }
    bool is_busy() const { return is_due_ || talk_.running() || records_task_.running(); }
    bool has_stored(std::uint32_t serial) const { return stored_there_ >= serial; }
    bool is_worth_waiting_for() const { return standing_ && !has_lapsed_; }
    /// We stand by for it, and copy its state.
    bool is_followed() const;
    /// Whether all that it last showed has been copied here.
    bool is_copied() const { return standing_ && !wants_decisions() && !wants_records(); }
    /// It has orders that we lack, and that we may not take.
    bool has_untaken_orders() const;
    /// Why nothing is copied, as in "it has another key". Empty if all is well, or if it is only silent.
    const std::string& obstacle() const { return obstacle_; }

private:
    struct Handover {
        bool stays;
        std::function<void(std::string)> done;
    };

    void hear(const Standing& standing);
    bool has_newer_heritage() const;
    bool wants_decisions() const;
    bool wants_records() const;
    Task talk();
    Task greet();
    Task send_handover();
    Task copy_decisions();
    Task copy_records();
    void take_known_managers(const SharedState& decisions);
    /// Returns whether the copy is there to be taken.
    bool accept(const Fetcher::Result& result);
    void set_obstacle(std::string obstacle);
    void note_failure();

    Home& home_;
    Guid guid_;
    std::function<void(bool)> on_progress_;
    std::string name_;
    Target target_;
    Caller caller_;
    unsigned session_ = 0;
    std::array<Supply, 2> supplies_;
    Fetcher decisions_;
    Fetcher records_;
    std::optional<Standing> standing_;
    std::string obstacle_;
    /// Its serial and version, as far as they have been copied.
    std::uint32_t copied_serial_ = 0;
    std::optional<StateVersion> copied_version_;
    /// Its serial as far as it is on our disk, and ours as far as it is on its own.
    std::uint32_t stored_here_ = 0;
    std::uint32_t stored_there_ = 0;
    /// The store has `copied_serial_` once it has written this many saves.
    std::uint64_t awaited_saves_ = 0;
    std::optional<Handover> handover_;
    Time next_raise_{};
    unsigned failures_ = 0;
    Heritage heritage_ = Heritage::nothing;
    bool is_due_ = false;
    bool is_greeting_ = false;
    bool has_lapsed_ = false;
    Timer next_;
    Task talk_;
    Task records_task_;
};

}  // namespace weft::replication
