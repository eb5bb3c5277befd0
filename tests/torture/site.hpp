#pragma once

#include "tests/lab/members.hpp"
#include "tests/lab/pausable_clock.hpp"
#include "tests/lab/referee.hpp"
#include "tests/torture/setting.hpp"
#include "tests/torture/tally.hpp"

namespace weft::torture {

/// Three configured partitions: one whose members stay in its IPoIB group, one that orders change, and one that
/// reloads change.
constexpr std::uint16_t kSteadyKey = 0x8001;
constexpr std::uint16_t kOrderedKey = 0x8002;
constexpr std::uint16_t kReloadedKey = 0x8003;
/// A fourth, of virtual ports alone.
constexpr std::uint16_t kTenantKey = 0x8004;

struct AdaptiveKeys {
    bool is_on = false;
    unsigned ar_mode = 3;
    unsigned shield_mode = 3;
    unsigned sl_mask = 0xffff;
    unsigned transport_mask = 0xa;
};

/// What the files of all managers say.
struct Configuration {
    std::string engine;
    unsigned lmc = 0;
    unsigned max_op_vls = 5;
    std::uint64_t m_key = 0;
    /// The full members, by P_Key.
    std::map<std::uint16_t, std::vector<PortRef>> partitions;
    /// The members of `kTenantKey`, which need not exist.
    std::set<Guid> tenants;
    AdaptiveKeys adaptive;
};

/// The fabric of one schedule, with its hosts and managers.
class Site {
public:
    Site(std::uint64_t seed, const Wishes& wishes, Tally& counts);
    Site(const Site&) = delete;
    Site& operator=(const Site&) = delete;
    ~Site();

    void start_managers();
    /// Writes `configuration` to the files of all managers, and has those that run reload.
    void reload();
    /// The site's own managers come first in the lab. Any others are strays.
    ManagerHost& any_manager() { return lab.managers[dice.below(setting.managers)]; }
    /// Stops one of several managers, as SIGSTOP does. Returns what lets it go on.
    Action pause_manager();
    bool is_stray(PortRef manager) const;
    std::vector<PortRef> some_hosts();
    /// Counts an event, and shows it among the managers' logs.
    void note(const std::string& kind, const std::string& subject = "");

    Dice dice;
    /// For what happens only between managers, so that a seed with one manager does not depend on it.
    Dice manager_dice;
    /// The same for virtual ports and adaptive routing.
    Dice feature_dice;
    const Setting setting;
    Lab lab;
    Referee referee{lab};
    Members members{lab};
    Tally& tally;
    Configuration configuration;
    std::vector<NodeId> switches;
    std::vector<PortRef> hosts;
    /// Each by one end. Trunks are the cables between switches.
    std::vector<PortRef> cables;
    std::vector<PortRef> trunks;
    /// Hosts that are off at first.
    std::vector<PortRef> latecomers;
    /// Hosts without a manager of the site.
    std::vector<PortRef> plain_hosts;
    /// What the managers remember from an earlier run.
    std::map<PortRef, Lid> remembered_lids;
    /// One device of the kind has a quirk.
    bool has_contrary_adapter = false;
    bool has_contrary_switch = false;
    std::string quirks_text;
    bool has_few_groups = false;
    bool had_sick_switch = false;

private:
    void list_hardware();
    void add_managers();
    void spread_lids();
    void vary_features();
    void give_quirk(NodeId node, sim::NamedQuirk::Subject subject);
    void configure(ManagerHost& manager) const;

    /// A manager whose file lacks `adaptive_routing`, if there is one.
    PortRef static_manager_;
    /// One for each of several managers.
    std::deque<PausableClock> clocks_;
    MemoryLog log_{lab.clock};
};

}  // namespace weft::torture
