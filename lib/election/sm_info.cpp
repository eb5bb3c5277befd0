#include "election/sm_info.hpp"

namespace weft {
namespace {
constexpr BitField kDerivesMKey{168, 1};
constexpr BitField kMark{256, 32};

/// "weft" and "Weft".
std::uint32_t mark_in(SmInfoIn where) { return where == SmInfoIn::request ? 0x77656674 : 0x57656674; }

}  // namespace

SmInfo SmInfo::decode(const Attribute& data, SmInfoIn where) {
    const unsigned state = data[IB_SMINFO_STATE_F];
    return {data.wide(IB_SMINFO_GUID_F),
            data.wide(IB_SMINFO_KEY_F),
            data[IB_SMINFO_ACT_F],
            data[IB_SMINFO_PRIO_F],
            state <= static_cast<unsigned>(SmState::master) ? static_cast<SmState>(state) : SmState::not_active,
            kMark.read(data.bytes) == mark_in(where),
            kMark.read(data.bytes) == mark_in(where) && kDerivesMKey.read(data.bytes) != 0};
}

Attribute SmInfo::encode(SmInfoIn where) const {
    Attribute data;
    data.set_wide(IB_SMINFO_GUID_F, guid);
    data.set_wide(IB_SMINFO_KEY_F, key);
    data.set(IB_SMINFO_ACT_F, activity);
    data.set(IB_SMINFO_PRIO_F, priority);
    data.set(IB_SMINFO_STATE_F, static_cast<unsigned>(state));
    kDerivesMKey.write(data.bytes, derives_m_key);
    kMark.write(data.bytes, is_weft ? mark_in(where) : 0);
    return data;
}

}  // namespace weft
