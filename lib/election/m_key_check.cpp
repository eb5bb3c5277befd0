#include "election/m_key_check.hpp"

#include "plan/m_key_plan.hpp"

namespace weft {

MKeyVerdict check_m_key(const SweepContext& context, Guid own_port, const Mad& request) {
    const Settings& settings = *context.settings;
    const std::uint64_t shown = request.wide(IB_MAD_MKEY_F);
    if (settings.m_key == 0) return {};
    if (shown == seed_of(settings).key_for(own_port)) return {.is_derived_key = settings.m_key_per_port};
    // Managers are given a new key one by one, and meanwhile know each other by the keys that their ports hold.
    if (shown != 0 && shown == context.keys.key_of(own_port)) return {};
    const unsigned level = protection_level_of(settings);
    return {
        .drops_request = request.method() == Method::set || level >= 2, .hides_sm_key = level > 0, .is_wrong = true};
}

}  // namespace weft
