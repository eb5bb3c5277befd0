// Keeps one state on all Weft managers of a subnet.
//
// Managers greet each other with their standing whenever it changes, and each then fetches what it wants. A standby
// wants all that its master has. A master wants the orders of the managers that it trusts and, before it writes
// anything, the whole state of one whose version is newer.
#pragma once

#include "replication/partner.hpp"

namespace weft::replication {

class Replication {
public:
    struct Sighting {
        Guid guid;
        std::string name;
        Target target;
        bool answers;
    };

    Replication(SweepContext& context, State& state, Hooks hooks);

    /// Call it whenever there are new settings.
    void follow_settings();
    /// These are the Weft managers that count. Waits until it is known which of the new ones have our key.
    Task meet(std::vector<Sighting> managers);
    /// For a new master. It first copies what `heritage_from` each partner says, but does not wait long for that.
    Task begin_term(std::function<Heritage(Guid, const Standing&)> heritage_from);
    /// Nothing if the call is to be refused.
    std::optional<Attribute> answer(std::uint32_t modifier, const Attribute& request);
    void note_stored();

    /// Null if there is none.
    Partner* partner(Guid guid);
    const Partner* partner(Guid guid) const { return partners_.contains(guid) ? &partners_.at(guid) : nullptr; }
    /// It has shown that it has our key.
    bool is_proven(Guid guid) const { return partner(guid) && partner(guid)->standing(); }
    /// Null unless we copy the state of the manager that we stand by for.
    const Partner* followed() const;
    /// Counts the changes to our orders, jobs, partitions and known managers.
    std::uint32_t serial() const { return home_.serial; }
    /// Whether a manager that answers has yet to store that serial.
    bool is_awaited(std::uint32_t serial) const;
    /// The known managers that have not stored it, by port GUID. Those that answer are not awaited again for now.
    std::map<Guid, std::string> give_up_on(std::uint32_t serial);
    std::vector<Problem> problems() const;
    bool idle() const;

private:
    Bytes serve(ByteView request);
    void note_change();
    void note_progress(Guid guid, bool has_news);
    void forget_moved_managers();
    /// Until `is_over`, or for `limit`.
    Task await(std::function<bool()> is_over, Duration limit);

    Home home_;
    Callee callee_;
    std::map<Guid, Partner> partners_;
    /// What `serial` has counted.
    std::shared_ptr<const Orders> counted_orders_;
    std::shared_ptr<const policy::Jobs> counted_jobs_;
    std::shared_ptr<const Hardware> counted_hardware_;
    State::PartitionsPtr counted_partitions_;
    std::vector<std::pair<Guid, std::string>> counted_managers_;
    std::uint32_t counted_term_ = 0;
    /// Our serial when the ledger was last found without removals to wait for.
    std::uint32_t tidied_serial_ = 0;
    Wakeup wakeup_;
};

}  // namespace weft::replication
