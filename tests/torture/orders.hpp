#pragma once

#include "tests/torture/promises.hpp"
#include "tests/torture/site.hpp"

namespace weft::torture {

/// What the operators do: reloads of every manager, and each order once, mostly to a master.
class Orders {
public:
    explicit Orders(Site& site);

    void give_one();
    /// From one master, if there is one, to any other manager.
    void hand_over();
    /// Has the master enable the ports that were disabled.
    void enable_ports();

    /// The P_Keys of all partitions that there have been, but the default one.
    std::vector<std::uint16_t> pkeys() const;
    /// By the acknowledged orders that must have reached this master. Nothing if it depends on another.
    std::optional<bool> is_member(const ManagerHost& manager, PortRef host, std::uint16_t pkey) const;
    /// For a trunk as `Site::trunks` has it, or a switch's port 0.
    std::optional<bool> is_drained(const ManagerHost& manager, PortRef port) const;
    bool has_changed_lmc() const { return has_changed_lmc_; }
    /// Whether nothing has ever been drained.
    bool has_spared_all() const { return ever_drained_.empty(); }

private:
    /// Returns its subject, or nothing if it found none.
    using Give = std::optional<std::string> (Orders::*)();
    struct Kind {
        const char* name;
        unsigned weight;
        Give give;
    };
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
    void give_to_all(const Order& order);
    /// Null if no manager runs.
    const GivenOrder* give(const Order& order);
    void note_answer(GivenOrder& given, const OrderOutcome& outcome);
    bool is_due_at(const ManagerHost& master, const GivenOrder& order) const;

    Site& site_;
    Dice& dice_;
    const Fabric& as_built_;
    std::deque<GivenOrder> given_;
    unsigned moments_ = 0;
    Promises<std::pair<PortRef, std::uint16_t>> members_;
    Promises<PortRef> drains_;
    /// A manager that missed an order may still go without these.
    std::vector<PortRef> ever_drained_;
    std::vector<PortRef> disabled_;
    std::vector<std::uint16_t> added_pkeys_;
    bool has_changed_lmc_ = false;
};

}  // namespace weft::torture
