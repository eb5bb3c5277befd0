#pragma once

#include "tests/torture/site.hpp"

namespace weft::torture {

/// What one manager has been ordered to keep true or false.
template <typename Subject>
class Promises {
public:
    /// The order may take effect from now on. Returns what to call if it is acknowledged.
    Action ask(const Subject& subject, bool value, bool configured) {
        Entry& entry = entries_.try_emplace(subject, Entry{configured}).first->second;
        entry.unanswered.emplace(++orders_, value);
        return [&entry, value, number = orders_] {
            if (!entry.unanswered.contains(number)) return;
            entry.acknowledged = value;
            entry.unanswered.erase(entry.unanswered.begin(), entry.unanswered.upper_bound(number));
        };
    }

    /// Nothing if that depends on an order that was not acknowledged.
    std::optional<bool> value(const Subject& subject, bool configured) const {
        const auto found = entries_.find(subject);
        if (found == entries_.end()) return configured;
        const Entry& entry = found->second;
        for (const auto& [number, value] : entry.unanswered)
            if (value != entry.acknowledged) return std::nullopt;
        return entry.acknowledged;
    }

private:
    struct Entry {
        bool acknowledged;
        std::map<unsigned, bool> unanswered;
    };

    std::map<Subject, Entry> entries_;
    unsigned orders_ = 0;
};

/// What the operators do: reloads, and orders to every manager that is running.
class Orders {
public:
    explicit Orders(Site& site);

    void give_one();
    /// Has the master enable the ports that were disabled.
    void enable_ports();

    /// The P_Keys of all partitions that there have been, but the default one.
    std::vector<std::uint16_t> pkeys() const;
    /// By the orders that this manager has acknowledged. Nothing if it depends on one that it has not.
    std::optional<bool> is_member(const ManagerHost& manager, PortRef host, std::uint16_t pkey) const;
    /// For a trunk as `Site::trunks` has it, or a switch's port 0.
    std::optional<bool> is_drained(const ManagerHost& manager, PortRef port) const;
    bool has_changed_lmc() const { return has_changed_lmc_; }

private:
    /// Returns its subject, or nothing if it found none.
    using Give = std::optional<std::string> (Orders::*)();
    struct Kind {
        const char* name;
        unsigned weight;
        Give give;
    };
    struct Ledger {
        Promises<std::pair<PortRef, std::uint16_t>> members;
        Promises<PortRef> drains;
    };
    using Book = std::function<std::vector<Action>(Ledger&)>;
    static const std::vector<Kind>& kinds();

    std::optional<std::string> reload_unchanged();
    std::optional<std::string> reload_partition();
    std::optional<std::string> reload_engine();
    std::optional<std::string> reload_m_key();
    std::optional<std::string> reload_lmc();
    std::optional<std::string> reload_vls();
    std::optional<std::string> sweep();
    std::optional<std::string> reroute();
    std::optional<std::string> drain_link();
    std::optional<std::string> drain_switch();
    std::optional<std::string> undrain();
    std::optional<std::string> disable_port();
    std::optional<std::string> reset_port();
    std::optional<std::string> add_partition();
    std::optional<std::string> remove_partition();
    std::optional<std::string> change_member();

    std::string set_drained(PortRef port, bool is_drained);
    std::string switch_port(Order::Kind kind, PortRef port);
    std::string edit_partition(std::uint16_t pkey, policy::PartitionEdit edit, const std::vector<PortRef>& hosts,
                               bool are_members);
    /// Whether all hosts can do without this trunk or switch, and without all that has been drained or disabled.
    bool can_spare(PortRef port) const;
    bool is_configured(PortRef host, std::uint16_t pkey) const;
    std::vector<ManagerHost*> running_managers() const;
    void give_to_all(const Order& order, const Book& book = {});

    Site& site_;
    Dice& dice_;
    const Fabric& as_built_;
    std::map<const ManagerHost*, Ledger> ledgers_;
    /// A manager that missed an order may still go without these.
    std::vector<PortRef> ever_drained_;
    std::vector<PortRef> disabled_;
    std::vector<std::uint16_t> added_pkeys_;
    bool has_changed_lmc_ = false;
};

}  // namespace weft::torture
