#include "sa/subscriptions.hpp"

namespace weft::sa {
namespace {

bool is_same_subscription(const InformInfo& a, const InformInfo& b) {
    using namespace inform_info;
    const auto agree = [&](const BitField& field) { return field.read(a) == field.read(b); };
    return kGid.read(a) == kGid.read(b) &&
           std::ranges::all_of(std::array{kFirstLid, kLastLid, kIsGeneric, kType, kTrapNumber, kQp, kProducer}, agree);
}

}  // namespace

bool Subscription::wants(const Notice& notice) const {
    using namespace inform_info;
    const auto admits = [&](const BitField& wanted, const BitField& actual, std::uint32_t any) {
        return wanted.read(info) == any || wanted.read(info) == actual.read(notice);
    };
    const unsigned first = kFirstLid.read(info);
    const unsigned issuer = notice::kIssuerLid.read(notice);
    const bool is_from_them =
        kGid.read(info) != Gid{}
            ? kGid.read(info).guid == notice::kIssuerGid.read(notice).guid
            : first == kAny || (issuer >= first && issuer <= std::max<unsigned>(first, kLastLid.read(info)));
    return is_from_them && (kIsGeneric.read(info) != 0) == (notice::kIsGeneric.read(notice) != 0) &&
           admits(kType, notice::kType, kAny) && admits(kTrapNumber, notice::kTrapNumber, kAny) &&
           admits(kProducer, notice::kProducer, kAnyProducer);
}

bool Subscriptions::add(Guid port, const Subscription& subscription, unsigned most) {
    const bool is_renewal = remove(port, subscription.info);
    std::vector<Subscription>& held = by_port[port];
    if (held.size() >= most) std::erase_if(held, [](const Subscription& old) { return old.is_silent; });
    if (held.size() >= most && !is_renewal) return false;
    held.push_back(subscription);
    return true;
}

bool Subscriptions::remove(Guid port, const InformInfo& info) {
    const auto found = by_port.find(port);
    if (found == by_port.end()) return false;
    const auto removed =
        std::erase_if(found->second, [&](const Subscription& held) { return is_same_subscription(held.info, info); });
    if (found->second.empty()) by_port.erase(found);
    return removed > 0;
}

void Subscriptions::mark_silent(Guid port, std::uint32_t qp) {
    if (const auto found = by_port.find(port); found != by_port.end())
        for (Subscription& held : found->second) held.is_silent |= held.qp() == qp;
}

}  // namespace weft::sa
