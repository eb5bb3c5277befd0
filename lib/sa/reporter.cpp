#include "sa/reporter.hpp"

#include "sa/partitioning.hpp"
#include "sa/requester.hpp"

namespace weft::sa {
namespace {
constexpr auto kReportInterval = 5ms;
constexpr unsigned kReportsPerInterval = 100;
constexpr std::size_t kMostReportsWaiting = 200'000;
constexpr std::size_t kMostReportsRemembered = 20'000;
constexpr Patience kReportPatience{200ms, 3};

bool quotes_a_key(const Notice& notice) {
    const unsigned number = notice::kTrapNumber.read(notice);
    return notice::kIsGeneric.read(notice) && number >= trap::kBadMKey && number <= trap::kBadSwitchPKey;
}
}  // namespace

void Reporter::announce(const View& view, const Subscriptions& subscriptions, const Event& event) {
    constexpr unsigned kSubnetManagementType = 3;
    constexpr unsigned kClassManager = 4;
    const Port& own = view.fabric()[view.fabric().local];
    Notice notice{};
    notice::kIsGeneric.write(notice, 1);
    notice::kType.write(notice, kSubnetManagementType);
    notice::kProducer.write(notice, kClassManager);
    notice::kTrapNumber.write(notice, event.trap_number);
    notice::kIssuerLid.write(notice, own.lid());
    notice::kSubject.write(notice, event.subject);
    notice::kIssuerGid.write(notice, view.gid(own.guid));
    EndPort subject;
    subject.pkeys = std::make_shared<const std::vector<std::uint16_t>>(event.pkeys);
    distribute(view, subscriptions, notice, subject);
}

void Reporter::forward(const View& view, const Subscriptions& subscriptions, const Attribute& trap) {
    Notice notice{};
    std::ranges::copy(trap.bytes, notice.begin());
    const EndPort* issuer = view.end_ports().by_lid(notice::kIssuerLid.read(notice));
    if (!issuer) return;
    // Trap 256 quotes the M_Key that was shown, which may well be another port's.
    constexpr BitField kQuotedMKey{192, 64};
    if (notice::kIsGeneric.read(notice) && notice::kTrapNumber.read(notice) == trap::kBadMKey)
        kQuotedMKey.write(notice, 0);
    notice::kIssuerGid.write(notice, view.gid(issuer->guid));
    distribute(view, subscriptions, notice, *issuer);
}

void Reporter::distribute(const View& view, const Subscriptions& subscriptions, const Notice& notice,
                          const EndPort& subject) {
    const Fabric& fabric = view.fabric();
    const auto shared = std::make_shared<const Notice>(notice);
    for (const auto& [guid, held] : subscriptions.by_port) {
        if (waiting_.size() >= kMostReportsWaiting) {
            events_.emit(event::kSaProblem, "too many notices at once; some subscribers miss them");
            break;
        }
        const EndPort* port = view.end_ports().by_guid(guid);
        if (!is_in_service(*view.snapshot, port) || !share_partition(*port, subject)) continue;
        if (port->virtual_port && quotes_a_key(notice)) continue;
        std::set<std::uint32_t> told;
        for (const Subscription& subscription : held) {
            if (!subscription.wants(notice) || !told.insert(subscription.qp()).second) continue;
            Address to = subscription.address.value_or(Address{});
            if (requester_at(view, to) != port) to = address_of(view, *port, subscription.qp());
            to.pkey_index = default_pkey_index(fabric[fabric.local]);
            waiting_.push_back({guid, to, shared});
        }
    }
    if (!pace_.running()) send_some();
}

void Reporter::send_some() {
    if (waiting_.empty()) return;
    for (unsigned sent = 0; sent < kReportsPerInterval && !waiting_.empty(); ++sent, waiting_.pop_front()) {
        const Report& report = waiting_.front();
        Mad mad =
            Mad::request(MadClass::administration, Method::report, static_cast<std::uint16_t>(SaAttribute::notice));
        // The standby's queries use the same agent, and the upper half of the TIDs.
        const std::uint32_t tid = next_tid_++ & 0x7fffffff;
        mad.set_wide(IB_MAD_TRID_F, tid);
        mad.set(IB_SA_ATTROFFS_F, notice::kSize / 8);
        std::ranges::copy(*report.notice, mad.bytes.begin() + kSaHeaderSize);
        if (sender_.send(report.to, mad.bytes, kReportPatience)) unanswered_[tid] = {report.port, report.to.qp};
        if (unanswered_.size() > kMostReportsRemembered) unanswered_.erase(unanswered_.begin());
    }
    pace_.start(kReportInterval, [this] { send_some(); });
}

void Reporter::receive(const Message& message, Subscriptions& subscriptions) {
    const auto sent = unanswered_.extract(static_cast<std::uint32_t>(Mad::from(message.mad).tid()));
    if (sent && message.timed_out) subscriptions.mark_silent(sent.mapped().first, sent.mapped().second);
}

}  // namespace weft::sa
