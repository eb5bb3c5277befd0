// InformInfo and InformInfoRecord: subscriptions to notices.
#include "sa/handlers.hpp"
#include "sa/trust.hpp"

namespace weft::sa {

std::array<std::uint8_t, inform_info_record::kSize> make_inform_info_record(const Gid& subscriber, unsigned index,
                                                                            const InformInfo& info) {
    std::array<std::uint8_t, inform_info_record::kSize> record{};
    inform_info_record::kSubscriber.write(record, subscriber);
    inform_info_record::kEnum.write(record, index);
    std::ranges::copy(info, record.begin() + inform_info_record::kInformInfoAt);
    return record;
}

Answer inform_info_records(const Query& query, Registry& registry) {
    using namespace inform_info_record;
    Answer answer(kSize);
    for (const auto& [guid, held] : registry.subscriptions.by_port) {
        const EndPort* port = query.end_ports().by_guid(guid);
        if (!port || !query.sees(*port) || (query.has(kSubscriber) && query.port_with(query[kSubscriber]) != port))
            continue;
        for (unsigned index = 0; index < held.size(); ++index) {
            InformInfo info = held[index].info;
            if (!query.trusted) inform_info::kQp.write(info, 0);
            if (!query.has(kEnum) || query[kEnum] == index)
                answer.add(make_inform_info_record(query.view.gid(guid), index, info));
        }
    }
    return answer;
}

Answer set_inform_info(const Query& query, Registry& registry) {
    using namespace inform_info;
    Subscription subscription{first_bytes<kSize>(query.record), query.from};
    kQp.write(subscription.info, query.from.qp);
    const Guid port = query.requester.guid;
    if (query[kSubscribe] > 1) return Answer::refusal(status::kInvalidRequest);
    if (query[kSubscribe] == 0) {
        if (!registry.subscriptions.remove(port, subscription.info)) return Answer::refusal(status::kInvalidRequest);
    } else {
        const bool is_about_keys =
            query[kIsGeneric] && query[kTrapNumber] >= trap::kBadMKey && query[kTrapNumber] <= trap::kBadSwitchPKey;
        const EndPort* issuer = query.port_with(query[kGid]);
        if ((is_about_keys && !query.trusted) || (query[kGid] != Gid{} && (!issuer || !query.sees(*issuer))))
            return Answer::refusal(status::kInvalidRequest);
        const unsigned most =
            registration_limit(query, query.settings().sa_etm_max_num_event_subs, Subscriptions::kMostPerPort);
        if (!registry.subscriptions.add(port, subscription, most)) return Answer::refusal(status::kNoResources);
    }
    registry.pending.changed = true;
    return Answer::of(query.record.first(kSize));
}

}  // namespace weft::sa
