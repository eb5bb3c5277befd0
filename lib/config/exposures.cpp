#include "config/exposures.hpp"

#include "config/settings.hpp"
#include "policy/partitions.hpp"

namespace weft {
namespace {

/// 0 is no key at all.
bool is_guessable(std::uint64_t key) { return key != 0 && key < std::uint64_t{1} << 48; }

void add_device_exposures(const Settings& s, std::vector<Exposure>& all) {
    if (s.m_key == 0)
        all.push_back({"a hostile host could rewrite the P_Keys and routes of any device",
                       "set m_key to a random 64-bit number, and m_key_per_port TRUE"});
    else if (!s.m_key_per_port)
        all.push_back({"a hostile host could read the M_Key of its own port, which opens every device",
                       "set m_key_per_port TRUE, with a new m_key"});
    if (is_guessable(s.m_key))
        all.push_back({"a hostile host could guess the M_Keys", "set m_key to a random 64-bit number"});
    if (s.m_key != 0 && s.m_key_lease_period != 0)
        all.push_back({"a hostile host could make a device drop its protection while no master runs",
                       "set m_key_lease_period 0"});
    if (s.no_partition_enforcement || s.part_enforce != Enforcement::both)
        all.push_back({"a hostile host could pass its switch port with another tenant's P_Key",
                       "set part_enforce both, and no_partition_enforcement FALSE"});
    const policy::Partitions default_alone{{s.partitions->all.back()}};
    if (!default_alone.separates_hosts())
        all.push_back({"a hostile host could reach every other in the default partition",
                       "give that partition the members ALL=limited, SELF=full"});
    if (s.congestion_control && (s.cc_key == 0 || is_guessable(s.cc_key)))
        all.push_back({"a hostile host could change the congestion control of other devices",
                       "set cc_key to a random 64-bit number"});
}

void add_manager_exposures(const Settings& s, std::vector<Exposure>& all) {
    if (!s.allowed_sm_guids)
        all.push_back({"a hostile host could start a manager that wins an election, or holds back new M_Keys",
                       "name your managers in allowed_sm_guids"});
    const bool allows_others = !s.allowed_sm_guids || !s.allowed_sm_guids->empty();
    if (allows_others && s.manager_secret_file.empty())
        all.push_back({"a hostile host could pass for one of your managers, since sm_key proves nothing",
                       "give all managers the same manager_secret_file"});
}

void add_sa_exposures(const Settings& s, std::vector<Exposure>& all) {
    if (is_guessable(s.sa_key))
        all.push_back({"a hostile host could guess sa_key, and then read M_Keys and change others' registrations",
                       "set sa_key to a random 64-bit number"});
    const bool is_strict = s.sa_enhanced_trust_model;
    if (!is_strict)
        all.push_back({"a hostile host could have the SA list ports, links and tables, and keep it busy with that",
                       "set sa_enhanced_trust_model TRUE"});
    if (!is_strict || s.sa_etm_allow_untrusted_proxy_requests)
        all.push_back({"a hostile host could join groups and register services in other ports' names",
                       "set sa_etm_allow_untrusted_proxy_requests FALSE, with sa_enhanced_trust_model"});
    if (!is_strict || s.sa_etm_allow_untrusted_guidinfo_rec)
        all.push_back({"a hostile host could take the GUID of an absent port as its alias",
                       "set sa_etm_allow_untrusted_guidinfo_rec FALSE, with sa_enhanced_trust_model"});
    if (!s.disable_multicast && (!is_strict || s.sa_etm_max_num_mcgs == 0))
        all.push_back({"a hostile host could use up a quarter of the multicast LIDs",
                       "set sa_etm_max_num_mcgs, with sa_enhanced_trust_model"});
    if (!s.sa_check_sgid_spoofing)
        all.push_back(
            {"a hostile host could send SA requests under another port's GID", "set sa_check_sgid_spoofing TRUE"});
}

}  // namespace

std::vector<Exposure> exposures_of(const Settings& settings) {
    std::vector<Exposure> all;
    if (!settings.partitions || !settings.partitions->separates_hosts()) return all;
    add_device_exposures(settings, all);
    add_manager_exposures(settings, all);
    add_sa_exposures(settings, all);
    return all;
}

}  // namespace weft
